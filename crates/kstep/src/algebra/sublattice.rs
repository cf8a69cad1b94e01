//! The whole combinations of some integer vectors, by a basis in echelon form, as for the Hermite normal form.

use dashu_int::IBig;

pub(crate) struct Sublattice {
    /// For each axis, the basis vector whose first entry other than zero is there, if there is one.
    basis: Vec<Option<Vec<IBig>>>,
}

/// Takes from a vector the multiple of another that leaves its entry on an axis as the remainder.
fn reduce(vector: &mut [IBig], by: &[IBig], axis: usize) -> IBig {
    let quotient = &vector[axis] / &by[axis];
    vector.iter_mut().zip(by).for_each(|(entry, other)| *entry -= &quotient * other);
    quotient
}

impl Sublattice {
    pub(crate) fn spanned_by(axes: usize, vectors: impl Iterator<Item = Vec<IBig>>) -> Self {
        let mut basis: Vec<Option<Vec<IBig>>> = vec![None; axes];
        for mut vector in vectors {
            for (axis, known) in basis.iter_mut().enumerate() {
                // Euclid's algorithm on the two leading entries.
                while !vector[axis].is_zero() {
                    let known = known.get_or_insert_with(|| vec![IBig::ZERO; axes]);
                    if !known[axis].is_zero() {
                        reduce(&mut vector, known, axis);
                    }
                    if !vector[axis].is_zero() {
                        std::mem::swap(&mut vector, known);
                    }
                }
            }
        }
        Self { basis }
    }

    pub(crate) fn rank(&self) -> usize {
        self.basis.iter().flatten().count()
    }

    /// Those of a vector in the basis, unless it is no member.
    pub(crate) fn coordinates(&self, mut vector: Vec<IBig>) -> Option<Vec<IBig>> {
        let known = self.basis.iter().enumerate().filter_map(|(axis, known)| Some((axis, known.as_ref()?)));
        let coordinates = known.map(|(axis, known)| reduce(&mut vector, known, axis)).collect();
        vector.iter().all(IBig::is_zero).then_some(coordinates)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn vector(entries: [i32; 2]) -> Vec<IBig> {
        entries.map(IBig::from).to_vec()
    }

    #[test]
    fn diagonal_steps_keep_the_colour_and_a_knight_goes_anywhere() {
        let diagonal = Sublattice::spanned_by(2, [[1, 1], [-1, 1], [3, 5]].map(vector).into_iter());
        assert!(
            diagonal.coordinates(vector([7, -3])).is_some() && diagonal.coordinates(vector([7, 4])).is_none()
        );
        let knight = Sublattice::spanned_by(2, [[1, 2], [2, 1], [-1, 2]].map(vector).into_iter());
        assert!([[0, 1], [1, 0]].map(vector).into_iter().all(|unit| knight.coordinates(unit).is_some()));
        assert_eq!(Sublattice::spanned_by(2, [[4, 6], [-6, -9]].map(vector).into_iter()).rank(), 1);
    }
}
