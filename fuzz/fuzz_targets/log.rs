//! Event logs, with their dates.
#![no_main]

use kstep_fuzz::{Folder, check_chain, options};
use kstep_io::FitOptions;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let folder = Folder::create();
    let fit_options = match ["day", "week", "month", "quarter", "year"].get(data.len() % 6) {
        Some(period) => FitOptions::new().period(period.parse().unwrap()),
        None => FitOptions::new(),
    };
    if let Some(fit) = folder.accept(kstep_io::fit(&folder.write("l", data), &fit_options, &options(data))) {
        assert!(fit.transitions().all(|(_, _, chance, count)| count > 0 && chance <= kstep::Number::ONE));
        fit.chain().iter().for_each(check_chain);
    }
});
