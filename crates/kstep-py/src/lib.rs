//! `kstep._native`: the private half of the Python package.
//!
//! The Python half turns users' objects into plain data (text, lists and packed arrays), and this
//! half hands that to the engine. It reads the commonest objects itself, to keep small calls short.
//! `python/kstep/_native.pyi` lists what is here.
#![cfg(feature = "extension")]

// Imports run one way: ask -> answer, query, usual_options -> board, builder, columns, definition, small_chain -> matrix
// -> chain, files, table, usual_sets, singles -> options, objects -> convert, real -> guard -> spelling.
mod answer;
mod ask;
mod board;
mod builder;
mod chain;
mod columns;
mod convert;
mod definition;
mod files;
mod guard;
mod matrix;
mod objects;
mod options;
mod query;
mod real;
mod singles;
mod small_chain;
mod spelling;
mod table;
mod usual_options;
mod usual_sets;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::answer::Answer;
    #[pymodule_export]
    use crate::ask::{Query, ask, knight_probability, number_of_ways, usual_query};
    #[pymodule_export]
    use crate::board::{Board, Raster};
    #[pymodule_export]
    use crate::builder::Builder;
    #[pymodule_export]
    use crate::chain::Chain;
    #[pymodule_export]
    use crate::columns::{PendingChain, edge_columns, entry_column, read_rewards};
    #[pymodule_export]
    use crate::convert::parse_integer;
    #[pymodule_export]
    use crate::definition::{chain_of_model, model_of_chain, read_scenarios};
    #[pymodule_export]
    use crate::matrix::pack_rows;
    #[pymodule_export]
    use crate::options::{
        board_declarations, chain_declarations, choices, fit_declarations, log_declarations,
        query_declarations, questions, style_declarations,
    };
    #[pymodule_export]
    use crate::real::Real;
    #[pymodule_export]
    use crate::singles::widen;
    #[pymodule_export]
    use crate::small_chain::small_chain;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const HEAD_ROWS: usize = kstep_io::internal::HEAD_ROWS;
    #[pymodule_export]
    const MISSING: u32 = kstep_io::internal::MISSING;

    /// Runs the command line, which may end the process, and gives its exit status.
    #[pyfunction]
    fn run(py: Python<'_>, arguments: Vec<OsString>) -> PyResult<u8> {
        let status = crate::guard::released(py, || Ok(kstep_cli::internal::run_as_process(arguments)));
        // Python's exit does not flush Rust's buffer. `run` has reported any failure to write.
        let _ = std::io::stdout().flush();
        status
    }

    #[pymodule_init]
    fn init(_module: &Bound<'_, PyModule>) -> PyResult<()> {
        // A panic is reported as an exception. The hook belongs to this library's own copy of std.
        std::panic::set_hook(Box::new(|_| {}));
        if cfg!(all(target_os = "linux", target_env = "gnu")) {
            keep_freed_pages();
        }
        Ok(())
    }

    /// glibc gives freed memory back to the system once it passes twice the largest block freed so far
    /// (mallopt(3), `M_MMAP_THRESHOLD`). A chain is several blocks of one size, so each one in a loop would
    /// fault in all its pages anew, which takes longer than building it. Freeing one block of nearly the
    /// largest size that counts prevents that, as any NumPy temporary of that size would. It is never touched.
    fn keep_freed_pages() {
        const BYTES: usize = 31 << 20;
        let mut block = Vec::<u8>::new();
        let _ = block.try_reserve_exact(BYTES);
        drop(std::hint::black_box(block));
    }
}
