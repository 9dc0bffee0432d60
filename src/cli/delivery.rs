//! Writing all the outputs of a command, or none of them.

use std::fs;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::batch::Batch;
use super::{Result, output};

/// How many files of one folder a thread writes in a row.
const RUN_LENGTH: usize = 64;

/// A file to write.
pub struct Output {
    path: String,
    bytes: Vec<u8>,
    /// Whether it is a depfile, which several inputs may share.
    is_rule: bool,
    is_written: bool,
}

impl Output {
    pub fn new(path: String, bytes: Vec<u8>) -> Output {
        Output { path, bytes, is_rule: false, is_written: false }
    }

    pub fn rule(path: String, text: String) -> Output {
        Output { is_rule: true, ..Output::new(path, text.into()) }
    }

    fn folder(&self) -> Option<&Path> {
        Path::new(&self.path).parent()
    }
}

/// How to write them.
pub struct Delivery<'a> {
    pub batch: Batch<'a>,
    pub makes_folders: bool,
}

impl Delivery<'_> {
    /// Has `make` give the outputs of each job, and writes them if every job does and `approve` agrees.
    pub fn run<J: Sync>(
        &self,
        jobs: &[J],
        make: impl Fn(&J) -> Result<Option<Vec<Output>>> + Sync,
        approve: impl FnOnce() -> bool,
    ) -> Result<bool> {
        let made = self.batch.map(jobs, |job| {
            let mut outputs = make(job)?;
            if jobs.len() > 1 {
                outputs.iter_mut().flatten().for_each(|output| self.write_if_new(output));
            }
            Ok(outputs)
        });
        let early = made.iter().flatten().flatten().flatten().filter(|output| output.is_written);
        let early: Vec<_> = early.map(|output| output.path.clone()).collect();
        let delivered = self.finish(made, approve);
        if delivered != Ok(true) {
            early.iter().for_each(|path| _ = fs::remove_file(path));
        }
        delivered
    }

    /// A folder takes one new file at a time, so threads would queue if they all wrote at the end.
    /// A new file replaces nothing, and so can be taken back.
    fn write_if_new(&self, output: &mut Output) {
        let is_new = !output.is_rule && output.path != "-" && fs::symlink_metadata(&output.path).is_err();
        output.is_written = is_new && self.write(output).is_ok();
    }

    fn finish(&self, made: Vec<Result<Option<Vec<Output>>>>, approve: impl FnOnce() -> bool) -> Result<bool> {
        let made: Option<Vec<_>> = made.into_iter().collect::<Result<Vec<_>>>()?.into_iter().collect();
        let Some(made) = made else { return Ok(false) };
        let outputs = merge(made.into_iter().flatten())?;
        if !approve() {
            return Ok(false);
        }
        let unwritten = outputs.iter().filter(|output| !output.is_written);
        let (printed, files): (Vec<_>, Vec<_>) = unwritten.partition(|output| output.path == "-");
        let runs = files.chunk_by(|a, b| a.folder() == b.folder()).flat_map(|run| run.chunks(RUN_LENGTH));
        let write_all = |run: &[&Output]| run.iter().try_for_each(|output| self.write(output));
        let batch = Batch { shows_progress: false, ..self.batch };
        batch.map(&runs.collect::<Vec<_>>(), |run| write_all(run)).into_iter().collect::<Result>()?;
        write_all(&printed).map(|()| true)
    }

    fn write(&self, output: &Output) -> Result {
        output::write(&output.path, &output.bytes).or_else(|fault| {
            let folder = output.folder().filter(|_| self.makes_folders);
            folder.and_then(|folder| fs::create_dir_all(folder).ok()).ok_or(fault)?;
            output::write(&output.path, &output.bytes)
        })
    }
}

/// Joins the rules that share a depfile. No other file may be written twice.
fn merge(outputs: impl Iterator<Item = Output>) -> Result<Vec<Output>> {
    let (mut merged, mut positions) = (Vec::<Output>::new(), FxHashMap::default());
    for output in outputs {
        let position = *positions.entry(output.path.clone()).or_insert(merged.len());
        match merged.get_mut(position) {
            None => merged.push(output),
            Some(first) if (first.is_rule && output.is_rule) || first.path == "-" => {
                first.bytes.extend(output.bytes)
            }
            Some(first) => return Err(format!("two outputs would both be written to {}", first.path)),
        }
    }
    Ok(merged)
}
