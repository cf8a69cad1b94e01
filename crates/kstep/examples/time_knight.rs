//! Times one call of `knight_probability`, planning included, and prints the answer and the seconds.
//!
//!     cargo run --release --example time_knight -- 25 100

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

const CALLS: usize = 100_000;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = std::env::args().skip(1).map(|word| word.parse()).collect::<Result<Vec<u64>, _>>()?;
    let [side, steps] = arguments[..] else {
        return Err("give the side of the board and the number of steps".into());
    };
    let from_corner = || kstep::knight_probability(black_box(side), black_box(steps), 0, 0);

    let answer = from_corner()?;
    let mut best = Duration::MAX;
    for _ in 0..CALLS {
        let start = Instant::now();
        black_box(from_corner()?);
        best = best.min(start.elapsed());
    }
    println!("{answer} {}", best.as_secs_f64());
    Ok(())
}
