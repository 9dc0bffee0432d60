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
    /// By every path that has led to the file, and by its canonical one. It keeps its first name.
    files: RefCell<FxHashMap<PathBuf, SourceFile>>,
}

impl FileIncludes {
    /// Looks in these folders. For `#include "path"`, it first looks beside the file that says so.
    pub fn new(folders: Vec<PathBuf>) -> FileIncludes {
        FileIncludes { folders, files: RefCell::default() }
    }

    fn read(&self, path: PathBuf) -> io::Result<SourceFile> {
        let mut files = self.files.borrow_mut();
        if let Some(file) = files.get(&path) {
            return Ok(file.clone());
        }
        let canonical = fs::canonicalize(&path)?;
        let file = match files.get(&canonical) {
            Some(file) => file.clone(),
            None => SourceFile { name: path.to_string_lossy().into(), text: decode(&fs::read(&path)?) },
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
        let beside = Path::new(includer).parent().filter(|_| !is_system);
        for folder in beside.into_iter().chain(self.folders.iter().map(PathBuf::as_path)) {
            match self.read(folder.join(&path)) {
                Err(error) if matches!(error.kind(), NotFound | NotADirectory | IsADirectory) => {}
                result => return result.map_err(|error| error.to_string()),
            }
        }
        Err("no include folder has such a file".into())
    }
}
