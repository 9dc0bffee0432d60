//! `#include`, through the caller's callbacks.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ffi::{c_char, c_int, c_void};
use std::sync::Arc;

use nanoshade::{Includes, SourceFile};

use crate::text;

/// `shaderc_include_result`
#[repr(C)]
pub struct Included {
    pub name: *const c_char,
    pub name_length: usize,
    pub content: *const c_char,
    pub content_length: usize,
    pub user_data: *mut c_void,
}

pub type Resolve =
    unsafe extern "C" fn(*mut c_void, *const c_char, c_int, *const c_char, usize) -> *mut Included;
pub type Release = unsafe extern "C" fn(*mut c_void, *mut Included);

#[derive(Clone, Copy, Default)]
pub struct Callbacks {
    pub resolve: Option<Resolve>,
    pub release: Option<Release>,
    pub user_data: *mut c_void,
}

/// The callbacks during one compile.
pub struct Includer {
    callbacks: Callbacks,
    /// The included files that may still be open, outermost first.
    chain: RefCell<Vec<Arc<str>>>,
}

impl Includer {
    pub fn new(callbacks: Callbacks) -> Includer {
        Includer { callbacks, chain: RefCell::default() }
    }
}

impl Includes for Includer {
    fn resolve(&self, path: &str, includer: &str, is_system: bool) -> Result<SourceFile, String> {
        let Callbacks { resolve, release, user_data } = self.callbacks;
        let resolve = resolve.ok_or("no include callbacks are set")?;
        let mut chain = self.chain.borrow_mut();
        let open = chain.iter().rposition(|file| **file == *includer).map_or(0, |index| index + 1);
        chain.truncate(open);

        let (path, includer) = (text::for_c(path), text::for_c(includer));
        // SAFETY: the header holds the callbacks to these types, and the answer to last until it is released.
        let (name, text) = unsafe {
            let answer = resolve(
                user_data,
                path.as_ptr().cast(),
                is_system.into(),
                includer.as_ptr().cast(),
                open + 1,
            );
            let included = answer.as_ref().ok_or("the include callback gave no answer")?;
            let name = text::counted(included.name, included.name_length);
            let text = text::counted(included.content, included.content_length);
            release.inspect(|release| release(user_data, answer));
            (name, text)
        };
        if name.is_empty() {
            return Err(text.to_string());
        }
        chain.push(name.clone());
        Ok(SourceFile { name, text })
    }
}
