//! Doing many jobs on all cores, while what they print comes out as if they ran in order.

use std::io::IsTerminal;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::output::{self, Transcript};

/// As much as a process's first thread usually has.
const STACK_SIZE: usize = 8 << 20;

const LONGEST_RUN: usize = 32;

const BAR_WIDTH: usize = 30;
const TIME_BETWEEN_DRAWS: Duration = Duration::from_millis(50);

/// How to get through some jobs.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// The threads besides the caller's, if it has any help.
    pub workers: Option<&'a ThreadPool>,
    /// Whether a terminal gets a progress bar.
    pub shows_progress: bool,
}

/// So many threads besides the caller's. They serve one batch after another, since a short one may be over before a
/// new thread gets a core. If they cannot start, the caller does their share.
pub fn start_workers(count: usize) -> Option<ThreadPool> {
    (count > 0).then(|| ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_SIZE).build().ok())?
}

impl Batch<'_> {
    /// The result of `work` for each job.
    pub fn map<J: Sync, R: Send>(self, jobs: &[J], work: impl Fn(&J) -> R + Sync) -> Vec<R> {
        if jobs.len() < 2 {
            return jobs.iter().map(work).collect();
        }
        let results: Vec<_> = jobs.iter().map(|_| Mutex::new(None)).collect();
        self.run(jobs.len(), &|index| *results[index].lock().unwrap() = Some(work(&jobs[index])));
        results.into_iter().filter_map(|result| result.into_inner().unwrap()).collect()
    }

    fn run(self, count: usize, work: &(dyn Fn(usize) + Sync)) {
        let has_bar = self.shows_progress
            && std::io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|terminal| terminal != "dumb");
        let transcripts = (0..count).map(|_| None).collect();
        let printer = Mutex::new(Printer { transcripts, has_bar, ..Printer::default() });
        let (next, threads) =
            (AtomicUsize::new(0), 1 + self.workers.map_or(0, ThreadPool::current_num_threads));
        // Neighbours share a folder and its lock, so a thread claims a run of them. Runs shrink towards the end.
        let claim = || {
            let end = |start: usize| start + ((count - start) / threads / 4).clamp(1, LONGEST_RUN);
            let advance = |start| (start < count).then(|| end(start));
            next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, advance)
                .ok()
                .map(|start| start..end(start))
        };
        let take_jobs = || {
            for index in std::iter::from_fn(claim).flatten() {
                let transcript = output::hold_back(|| work(index));
                printer.lock().unwrap().finish(index, transcript);
            }
        };
        match self.workers {
            Some(workers) => workers.in_place_scope(|scope| {
                (1..threads.min(count)).for_each(|_| scope.spawn(|_| take_jobs()));
                take_jobs();
            }),
            None => take_jobs(),
        }
        printer.into_inner().unwrap().erase_bar();
    }
}

#[derive(Default)]
struct Printer {
    /// For each job that is finished and has yet to be printed.
    transcripts: Vec<Option<Transcript>>,
    printed: usize,
    finished: usize,
    has_bar: bool,
    /// When the bar was drawn, if it is on the screen.
    drawn: Option<Instant>,
}

impl Printer {
    fn finish(&mut self, index: usize, transcript: Transcript) {
        self.transcripts[index] = Some(transcript);
        self.finished += 1;
        while let Some(transcript) = self.transcripts.get_mut(self.printed).and_then(Option::take) {
            if !transcript.is_empty() {
                self.erase_bar();
                output::replay(transcript);
            }
            self.printed += 1;
        }
        if self.has_bar && self.drawn.is_none_or(|drawn| drawn.elapsed() > TIME_BETWEEN_DRAWS) {
            let (finished, count) = (self.finished, self.transcripts.len());
            let bar = "=".repeat(BAR_WIDTH * finished / count);
            output::to_stderr(&format!("\rCompiling [{bar:BAR_WIDTH$}] {finished}/{count}"));
            self.drawn = Some(Instant::now());
        }
    }

    fn erase_bar(&mut self) {
        if self.drawn.take().is_some() {
            output::to_stderr("\r\x1b[K");
        }
    }
}
