//! ESRI ASCII grids and GeoTIFF.
#![no_main]

use kstep_fuzz::{Folder, options};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let folder = Folder::create();
    if let Some(read) = folder.accept(kstep_io::read_raster(&folder.write("r", data), &options(data))) {
        let [.., width, height] = read.position();
        assert!(width > 0.0 && height > 0.0);
    }
});
