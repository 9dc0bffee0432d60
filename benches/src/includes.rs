//! Included files from memory, so that no compiler's time has I/O.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use nanoshade::{FileIncludes, Includes, SourceFile};

/// Looks on disk only the first time that a file asks for another.
pub struct Remembered {
    disk: FileIncludes,
    by_includer: RefCell<BTreeMap<String, BTreeMap<String, SourceFile>>>,
}

impl Remembered {
    pub fn new(folders: Vec<PathBuf>) -> Remembered {
        Remembered {
            disk: FileIncludes::new(folders).beside_all_includers(),
            by_includer: RefCell::default(),
        }
    }
}

impl Includes for Remembered {
    fn resolve(&self, path: &str, includer: &str, is_system: bool) -> Result<SourceFile, String> {
        let mut by_includer = self.by_includer.borrow_mut();
        if let Some(file) = by_includer.get(includer).and_then(|files| files.get(path)) {
            return Ok(file.clone());
        }
        let file = self.disk.resolve(path, includer, is_system)?;
        by_includer.entry(includer.into()).or_default().insert(path.into(), file.clone());
        Ok(file)
    }
}
