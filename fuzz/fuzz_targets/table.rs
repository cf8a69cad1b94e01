//! Matrix, edge and reward tables.
#![no_main]

use kstep_fuzz::{Folder, check_chain, options};
use kstep_io::Layout;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let folder = Folder::create();
    let path = folder.write("t", data);
    let options = match [Layout::Matrix, Layout::Edges].get(data.len() % 5) {
        Some(&layout) => options(data).layout(layout),
        None => options(data),
    };
    if let Some(chain) = folder.accept(kstep_io::read_chain(&path, &options)) {
        check_chain(&chain);
    }
    folder.accept(kstep_io::read_reward(&path, &options));
});
