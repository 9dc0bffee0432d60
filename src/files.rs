//! Reading shaders from disk.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use nanoshade_ir::{Includes, SourceFile};
use rustc_hash::FxHashMap;

/// The text of a file's bytes. A byte order mark is obeyed, and what is not UTF-8 becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Arc<str> {
    encoding_rs::UTF_8.decode(bytes).0.into()
}

/// Finds included files on disk, and reads each only once.
#[derive(Default)]
pub struct FileIncludes {
    folders: Vec<PathBuf>,
    /// For each file, the one that first included it, if the search goes up that chain.
    includers: Option<RefCell<FxHashMap<Arc<str>, Arc<str>>>>,
    /// By every path that has led to the file, and by its canonical one. It keeps its first name.
    files: RefCell<FxHashMap<PathBuf, SourceFile>>,
    /// The names of those files, in the order that they were read.
    names: RefCell<Vec<Arc<str>>>,
}

impl FileIncludes {
    /// Looks in these folders. For `#include "path"`, it first looks beside the file that says so.
    pub fn new(folders: Vec<PathBuf>) -> FileIncludes {
        FileIncludes { folders, ..FileIncludes::default() }
    }

    /// Makes it look next beside the file that included that one, and so on, as glslang and DXC do.
    pub fn beside_all_includers(self) -> FileIncludes {
        FileIncludes { includers: Some(RefCell::default()), ..self }
    }

    /// The files that it has read, each once and in order. A build must run again when one of them changes.
    pub fn files_read(&self) -> Vec<Arc<str>> {
        self.names.borrow().clone()
    }

    /// The folders to search for what `includer` names in quotes, nearest first.
    fn near(&self, includer: &str) -> Vec<PathBuf> {
        let folder = |file: &str| Path::new(file).parent().unwrap_or(Path::new("")).to_owned();
        let Some(includers) = self.includers.as_ref().map(RefCell::borrow) else {
            return vec![folder(includer)];
        };
        let chain = std::iter::successors(Some(includer), |&file| includers.get(file).map(|it| &**it));
        let spelt_out = |folder: PathBuf| if folder.as_os_str().is_empty() { ".".into() } else { folder };
        // Files may include one another, so the chain need not end.
        chain.take(includers.len() + 1).map(folder).map(spelt_out).collect()
    }

    fn read(&self, path: PathBuf) -> io::Result<SourceFile> {
        let mut files = self.files.borrow_mut();
        if let Some(file) = files.get(&path) {
            return Ok(file.clone());
        }
        let canonical = fs::canonicalize(&path)?;
        let file = match files.get(&canonical) {
            Some(file) => file.clone(),
            None => {
                let file =
                    SourceFile { name: path.to_string_lossy().into(), text: decode(&fs::read(&path)?) };
                self.names.borrow_mut().push(file.name.clone());
                file
            }
        };
        files.extend([(path, file.clone()), (canonical, file.clone())]);
        Ok(file)
    }
}

impl Includes for FileIncludes {
    fn resolve(&self, path: &str, includer: &str, is_system: bool) -> Result<SourceFile, String> {
        use io::ErrorKind::{IsADirectory, NotADirectory, NotFound};
        // Shaders written on Windows often separate folders by backslashes.
        let path = path.replace('\\', "/");
        let near = if is_system { Vec::new() } else { self.near(includer) };
        for folder in near.iter().chain(&self.folders) {
            match self.read(folder.join(&path)) {
                Err(error) if matches!(error.kind(), NotFound | NotADirectory | IsADirectory) => {}
                Err(error) => return Err(error.to_string()),
                Ok(file) => {
                    if let Some(includers) = &self.includers {
                        includers.borrow_mut().entry(file.name.clone()).or_insert_with(|| includer.into());
                    }
                    return Ok(file);
                }
            }
        }
        Err("no include folder has such a file".into())
    }
}
