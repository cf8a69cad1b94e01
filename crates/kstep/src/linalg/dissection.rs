//! Nested dissection (George, 1973) of a graph that is like a plane grid, by two fields of distances.
//!
//! The unknowns at one distance from a corner separate the nearer from the farther, within any part of the
//! graph. So two searches, from corners that are not opposite, give every separator, and the parts are split
//! as in a k-d tree. A separator comes after the two parts that it leaves.
//!
//! With eight neighbours the distances from a corner bend, so they are taken from two sides instead.

use std::ops::RangeInclusive;

use super::MMatrix;

/// A smaller graph is quickly ordered by minimum degree.
const FEWEST_UNKNOWNS: usize = 5000;
/// The mean degrees of grids with four neighbours, and with eight. Other graphs have ragged distances.
const FOUR_NEIGHBOURS: RangeInclusive<f64> = 3.0..=4.5;
const EIGHT_NEIGHBOURS: RangeInclusive<f64> = 7.0..=8.0;
const LARGEST_LEAF: usize = 6;
/// The cubes of the separators of a square grid of n cells add up to about `2 n^1.5`. Past so many, it gives up.
const MOST_WORK: f64 = 3.5;
/// Each side of a separator has at least one in so many of the part's unknowns, where that can be.
const IMBALANCE: usize = 3;

#[derive(Clone, Copy)]
struct Node {
    distances: [u32; 2],
    unknown: u32,
}

/// The unknown at each position, unless the graph is not like a grid. The second matrix has
/// its pattern transposed.
pub(super) fn order<T: Copy>(matrix: &MMatrix<T>, transposed: &MMatrix<T>) -> Option<Vec<u32>> {
    let size = matrix.size();
    let degree = matrix.columns.len() as f64 / size as f64;
    let has_four = FOUR_NEIGHBOURS.contains(&degree);
    if size < FEWEST_UNKNOWNS || !(has_four || EIGHT_NEIGHBOURS.contains(&degree)) {
        return None;
    }
    let is_symmetric = matrix.columns == transposed.columns && matrix.row_starts == transposed.row_starts;
    let patterns = &[matrix, transposed][..if is_symmetric { 1 } else { 2 }];
    let [first, second] = if has_four { from_corners(patterns)? } else { from_sides(patterns)? };

    let node =
        |unknown: usize| Node { distances: [first[unknown], second[unknown]], unknown: unknown as u32 };
    let mut nodes = Vec::from_iter((0..size).map(node));
    let mut dissection = Dissection { work_left: MOST_WORK * (size as f64).powf(1.5), counts: Vec::new() };
    dissection.split(&mut nodes)?;
    Some(nodes.into_iter().map(|node| node.unknown).collect())
}

fn from_corners<T: Copy>(patterns: &[&MMatrix<T>]) -> Option<[Vec<u32>; 2]> {
    let all = Vec::from_iter(0..patterns[0].size());
    let farthest = |source: usize, among: &[usize]| {
        let distances = distances(patterns, &[source])?;
        among.iter().copied().max_by_key(|&unknown| distances[unknown])
    };
    let first = distances(patterns, &[farthest(0, &all)?])?;
    let middle = first.iter().max()? / 2;
    let diagonal = Vec::from_iter(all.into_iter().filter(|&unknown| first[unknown] == middle));
    let second = distances(patterns, &[farthest(*diagonal.first()?, &diagonal)?])?;
    Some([first, second])
}

/// From the top row and from the left column, if the unknowns are the cells of a raster in their order.
fn from_sides<T: Copy>(patterns: &[&MMatrix<T>]) -> Option<[Vec<u32>; 2]> {
    let matrix = patterns[0];
    let neighbours = |unknown: usize| &matrix.columns[matrix.span(unknown)];
    let width = (1..matrix.size()).find(|&unknown| !neighbours(unknown).contains(&(unknown as u32 - 1)));
    // A knight has eight neighbours too, and no two of them in a row.
    let rows = distances(patterns, &Vec::from_iter(0..width.filter(|&width| width > 1)?))?;
    let mut left_column = vec![usize::MAX; *rows.iter().max()? as usize + 1];
    for (unknown, &row) in rows.iter().enumerate().rev() {
        left_column[row as usize] = unknown;
    }
    Some([rows, distances(patterns, &left_column)?])
}

/// By a breadth-first search. `None` if the graph is not connected.
fn distances<T: Copy>(patterns: &[&MMatrix<T>], sources: &[usize]) -> Option<Vec<u32>> {
    let mut distances = vec![u32::MAX; patterns[0].size()];
    sources.iter().for_each(|&source| distances[source] = 0);
    let mut queue = Vec::with_capacity(distances.len());
    queue.extend(sources.iter().map(|&source| source as u32));
    let mut done = 0;
    while let Some(&unknown) = queue.get(done) {
        done += 1;
        let onward = distances[unknown as usize] + 1;
        for pattern in patterns {
            for &next in &pattern.columns[pattern.span(unknown as usize)] {
                if distances[next as usize] == u32::MAX {
                    distances[next as usize] = onward;
                    queue.push(next);
                }
            }
        }
    }
    (!distances.contains(&u32::MAX)).then_some(distances)
}

struct Dissection {
    work_left: f64,
    /// Workspace: the nodes at each distance.
    counts: Vec<usize>,
}

/// The nodes of a part that are at one distance in one field.
#[derive(Clone, Copy)]
struct Separator {
    field: usize,
    distance: u32,
    size: usize,
}

impl Dissection {
    /// Puts a part in order; `None` once the separators are too large.
    fn split(&mut self, nodes: &mut [Node]) -> Option<()> {
        if nodes.len() <= LARGEST_LEAF {
            return Some(());
        }
        let [one, other] = [0, 1].map(|field| self.separator(nodes, field));
        let Separator { field, distance, size } = if one.size <= other.size { one } else { other };
        self.work_left -= (size as f64).powi(3);
        if self.work_left < 0.0 {
            return None;
        }
        let (sides, separator) = partition(nodes, |node| node.distances[field] != distance);
        // In their order along it, so that a later front finds them in runs.
        separator.sort_unstable_by_key(|node| node.distances[1 - field]);
        let (nearer, farther) = partition(sides, |node| node.distances[field] < distance);
        self.split(nearer)?;
        self.split(farther)
    }

    /// The separator of one field that is smallest for the balance that it strikes. The median always serves.
    fn separator(&mut self, nodes: &[Node], field: usize) -> Separator {
        let distances = nodes.iter().map(|node| node.distances[field]);
        let least = distances.clone().min().unwrap_or(0);
        self.counts.clear();
        self.counts.resize((distances.clone().max().unwrap_or(0) - least) as usize + 1, 0);
        distances.for_each(|distance| self.counts[(distance - least) as usize] += 1);

        let mut best = (f64::INFINITY, Separator { field, distance: least, size: nodes.len() });
        let mut nearer = 0;
        for (distance, &size) in (least..).zip(&self.counts) {
            let farther = nodes.len() - nearer - size;
            let cost = size as f64 / ((nearer + size) as f64 * (farther + size) as f64);
            if IMBALANCE * (nearer.min(farther) + size) >= nodes.len() && cost < best.0 {
                best = (cost, Separator { field, distance, size });
            }
            nearer += size;
        }
        best.1
    }
}

/// Those that pass a test, and then the others.
fn partition(nodes: &mut [Node], passes: impl Fn(&Node) -> bool) -> (&mut [Node], &mut [Node]) {
    let mut passed = 0;
    for index in 0..nodes.len() {
        let does_pass = passes(&nodes[index]);
        nodes.swap(passed, index);
        passed += usize::from(does_pass);
    }
    nodes.split_at_mut(passed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_ends_with_a_diagonal() {
        const SIDE: usize = 80;
        let matrix = MMatrix::shear(SIDE, 1.0);
        let mut order = order(&matrix, &matrix.with_weights_transposed()).unwrap();
        let last = &order[order.len() - SIDE / 2..];
        let is_constant = |key: fn(u32) -> u32| last.iter().all(|&unknown| key(unknown) == key(last[0]));
        assert!(is_constant(|cell| cell / 80 + cell % 80) || is_constant(|cell| cell / 80 + 80 - cell % 80));
        order.sort_unstable();
        assert!(order.into_iter().eq(0..(SIDE * SIDE) as u32));
    }
}
