//! Whole pieces of work on several threads, within the limits of one question.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use super::{Budget, Limits, REPORT_EVERY, room_for_threads};
use crate::Result;

/// As much as a program's first thread usually has.
const STACK_BYTES: usize = 8 << 20;

impl Budget {
    /// The results of the pieces from 0 to `count`, in order. Of several errors the first in that order is given,
    /// so nothing depends on the number of threads.
    pub(crate) fn map<T: Send>(
        &self,
        count: usize,
        work: impl Fn(usize, &Self) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let in_turn = || {
            let piece =
                |piece: usize| self.tick(piece as f64 / count as f64).and_then(|()| work(piece, self));
            (0..count).map(piece).collect()
        };
        let threads = if count > 1 { self.threads().min(count) } else { 1 };
        if threads < 2 || room_for_threads() < threads {
            return in_turn();
        }
        let is_stopped = Arc::new(AtomicBool::new(false));
        let next = AtomicUsize::new(0);
        let finished = AtomicUsize::new(0);
        let limits = self.limits_of_worker(is_stopped.clone());
        let began = self.began;
        let serve = |_alive: mpsc::Sender<()>| {
            let budget = Self { began, ..Self::new(&limits) };
            let mut results = Vec::new();
            while let Some(piece) = Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&piece| piece < count)
            {
                let result = budget.check().and_then(|()| work(piece, &budget));
                if result.is_err() {
                    next.store(count, Ordering::Relaxed);
                }
                finished.fetch_add(1, Ordering::Relaxed);
                results.push((piece, result));
            }
            results
        };
        let mut results = thread::scope(|scope| {
            // The channel carries nothing. It closes when the last worker ends.
            let (alive, watch) = mpsc::channel();
            let start = |alive| {
                thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || serve(alive)).ok()
            };
            let workers = Vec::from_iter(std::iter::repeat_n(alive, threads).filter_map(start));
            while watch.recv_timeout(REPORT_EVERY / 2) == Err(mpsc::RecvTimeoutError::Timeout) {
                let done = finished.load(Ordering::Relaxed) as f64 / count as f64;
                self.tick(done).inspect_err(|_| is_stopped.store(true, Ordering::Relaxed))?;
            }
            let join = |worker: thread::ScopedJoinHandle<'_, _>| {
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            Ok::<Vec<_>, crate::Error>(workers.into_iter().flat_map(join).collect())
        })?;
        if results.is_empty() {
            return in_turn();
        }
        results.sort_unstable_by_key(|&(piece, _)| piece);
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn limits_of_worker(&self, is_stopped: Arc<AtomicBool>) -> Limits {
        let progress = move |_| {
            if is_stopped.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        Limits { threads: Some(1), progress: Some(Arc::new(progress)), ..self.limits.clone() }
    }
}
