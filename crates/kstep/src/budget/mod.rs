//! What a question may spend (memory, time, threads), and how it reports progress.
//!
//! Work says beforehand what memory it foresees, with [`Limits::reserve`] or [`Limits::fits`]. While it runs
//! it calls [`Budget::tick`] or [`Budget::pulse`], which stop it once it is late, too large or cancelled.

mod memory;
mod side_by_side;
mod system;

use std::cell::{Cell, OnceCell};
use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use memory::{Baseline, Need, Shortage};
pub use memory::{is_capped, past_max_memory, resident_bytes, room_for_threads};

use crate::message::Message;
use crate::{Error, Result, limit_error, words};

pub(crate) type Progress = Arc<dyn Fn(f64) -> ControlFlow<()> + Send + Sync>;

/// The limits as the user set them.
#[derive(Clone, Default)]
pub(crate) struct Limits {
    pub memory: Option<u64>,
    pub time: Option<Duration>,
    pub threads: Option<usize>,
    pub progress: Option<Progress>,
    /// Only the limits of a [`Budget`] have one, and so count the memory that is held already.
    pub baseline: Option<Baseline>,
}

/// The limits of one question that is being answered.
pub(crate) struct Budget {
    limits: Limits,
    began: Instant,
    reported: Cell<Instant>,
    measured: Cell<Instant>,
    /// The share of the work that was last said to be done.
    done: Cell<f64>,
    /// The callback is not asked again once it has said to stop.
    is_cancelled: Cell<bool>,
    pool: OnceCell<Option<rayon::ThreadPool>>,
}

const REPORT_EVERY: Duration = Duration::from_millis(40);
/// Memory is filled at a few gigabytes a second at most, and measured in some microseconds.
const MEASURE_EVERY: Duration = Duration::from_millis(1);

impl Limits {
    /// Whether so many bytes more may be taken.
    pub(crate) fn fits(&self, bytes: f64) -> bool {
        self.shortage(Need { total: bytes, more: bytes }).is_none()
    }

    /// Refuses `what` if the bytes that it is about to take do not fit; `remedy` is the template that ends
    /// the message.
    pub(crate) fn reserve(&self, bytes: f64, what: &str, remedy: &'static str) -> Result<()> {
        self.reserve_growth(bytes, bytes, what, remedy)
    }

    /// The same for something that grows: it will take `total` bytes, of which it has all but `more`.
    pub(crate) fn reserve_growth(
        &self,
        total: f64,
        more: f64,
        what: &str,
        remedy: &'static str,
    ) -> Result<()> {
        let need = Need { total, more };
        self.shortage(need)
            .map_or(Ok(()), |shortage| Err(shortage.refusal(need, what, Message::template(remedy))))
    }

    fn shortage(&self, need: Need) -> Option<Shortage> {
        Shortage::before(need, self.memory, self.baseline.as_ref())
    }

    /// The same for `count` items of so many bytes each, which must also be few enough to number in 32 bits.
    pub(crate) fn reserve_items(
        &self,
        count: f64,
        bytes: f64,
        what: &str,
        remedy: &'static str,
    ) -> Result<()> {
        self.reserve(count * bytes, what, remedy)?;
        if count >= 4e9 {
            return Err(limit_error!(
                "{} is past the limit of 4 billion entries; {}",
                what,
                Message::template(remedy)
            ));
        }
        Ok(())
    }
}

/// Refuses `what` if it needs more `bytes` than the limit, as the engine itself does; `remedy` ends
/// the message. With no limit given, it is three quarters of what the process may use.
///
/// ```
/// assert!(kstep::check_memory(2e6, Some(1 << 20), "the table", "split it").is_err());
/// ```
pub fn check_memory(bytes: f64, max_memory: Option<u64>, what: &str, remedy: &str) -> Result<()> {
    check_growth(bytes, bytes, max_memory, what, remedy)
}

/// As [`check_memory`], for something that will take `total` bytes, of which it has all but `more`.
#[doc(hidden)]
pub fn check_growth(total: f64, more: f64, max_memory: Option<u64>, what: &str, remedy: &str) -> Result<()> {
    let need = Need { total, more };
    Shortage::before(need, max_memory, None)
        .map_or(Ok(()), |shortage| Err(shortage.refusal(need, what, remedy.into())))
}

/// The error of work that has run past its limit.
#[doc(hidden)]
pub fn past_max_time(seconds: f64) -> Error {
    limit_error!("the work passed `max-time` ({}); raise it, or ask for less", words::seconds(seconds))
}

impl Budget {
    pub(crate) fn new(limits: &Limits) -> Self {
        let began = Instant::now();
        Self {
            limits: Limits { baseline: Some(Baseline::default()), ..limits.clone() },
            began,
            reported: Cell::new(began),
            measured: Cell::new(began),
            done: Cell::new(0.0),
            is_cancelled: Cell::new(false),
            pool: OnceCell::new(),
        }
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    pub(crate) fn max_seconds(&self) -> f64 {
        self.limits.time.map_or(3600.0, |time| time.as_secs_f64())
    }

    pub(crate) fn elapsed(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    /// Refuses `what` if it takes at least so many seconds, and those are not left.
    pub(crate) fn reserve_seconds(&self, seconds: f64, what: &str, remedy: &'static str) -> Result<()> {
        if seconds <= self.seconds_left() {
            return Ok(());
        }
        let spent = match seconds <= self.max_seconds() {
            true => format!(" after the {} already spent", words::seconds(self.elapsed())),
            false => String::new(),
        };
        Err(limit_error!(
            "{} would take at least {}{}, and `max-time` is {}; {}",
            what,
            words::seconds(seconds),
            spent,
            words::seconds(self.max_seconds()),
            Message::template(remedy)
        ))
    }

    pub(crate) fn seconds_left(&self) -> f64 {
        self.max_seconds() - self.elapsed()
    }

    /// Reports the finished share of the current piece of work, and stops it when asked, late or too large.
    pub(crate) fn tick(&self, done: f64) -> Result<()> {
        if self.is_cancelled.get() {
            return Err(Error::cancelled());
        }
        let now = Instant::now();
        self.done.set(done);
        if (now - self.began).as_secs_f64() > self.max_seconds() {
            return Err(past_max_time(self.max_seconds()));
        }
        if let Some(baseline) = &self.limits.baseline
            && now - self.measured.get() >= MEASURE_EVERY
        {
            self.measured.set(now);
            if let Some(shortage) = Shortage::during(self.limits.memory, baseline) {
                return Err(shortage.stop());
            }
        }
        if let Some(progress) = &self.limits.progress
            && now - self.reported.get() >= REPORT_EVERY
        {
            self.reported.set(now);
            if progress(done.clamp(0.0, 1.0)).is_break() {
                self.is_cancelled.set(true);
                return Err(Error::cancelled());
            }
        }
        Ok(())
    }

    /// Ticks, for work that does not know its share.
    pub(crate) fn check(&self) -> Result<()> {
        self.tick(self.done.get())
    }

    /// For a loop of small items that does not know its share of the work: ticks at every so many.
    #[inline]
    pub(crate) fn pulse(&self, item: usize) -> Result<()> {
        const ITEMS: usize = 1 << 13;
        if item % ITEMS == ITEMS - 1 { self.check() } else { Ok(()) }
    }

    /// The same for rows of `width` cells, each of which takes about a nanosecond.
    #[inline]
    pub(crate) fn pulse_row(&self, row: usize, width: usize) -> Result<()> {
        const CELLS: usize = 1 << 18;
        if (row + 1) * width % CELLS < width { self.check() } else { Ok(()) }
    }

    /// Makes room for `more` items in a list of unforeseen length, or refuses `what` it is.
    #[inline]
    pub(crate) fn grow<T>(&self, list: &mut Vec<T>, more: usize, what: &str) -> Result<()> {
        /// A longer list grows by a share of its length and does not double, so as to stay near its need.
        const MOST_DOUBLED: usize = 1 << 16;
        const SHARE: usize = 4;
        if list.capacity() - list.len() < more {
            let more = more.max(list.len().min(MOST_DOUBLED)).max(list.len() / SHARE);
            self.limits.reserve((more * size_of::<T>()) as f64, what, "use a smaller model")?;
            list.reserve_exact(more);
        }
        Ok(())
    }

    pub(crate) fn threads(&self) -> usize {
        static CORES: OnceLock<usize> = OnceLock::new();
        let cores = || *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from));
        self.limits.threads.map_or_else(cores, |threads| threads.min(256))
    }

    /// Runs `work` on every item: side by side if there are several, and threads to be had.
    pub(crate) fn for_each<T: Send>(&self, items: Vec<T>, work: impl Fn(T) + Sync + Send) {
        use rayon::prelude::*;
        let start = || {
            let threads = Some(self.threads().min(room_for_threads())).filter(|&threads| threads > 1)?;
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().ok()
        };
        let pool = (items.len() > 1 && self.threads() > 1).then(|| self.pool.get_or_init(start).as_ref());
        match pool.flatten() {
            Some(pool) => pool.install(|| items.into_par_iter().with_max_len(1).for_each(work)),
            None => items.into_iter().for_each(work),
        }
    }
}
