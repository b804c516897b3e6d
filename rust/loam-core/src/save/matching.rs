//! Pairs saved state with nodes that have been renamed.

/// The places in `lost` and in `found` of each two that fit each other, and nothing else.
pub fn plain_matches<A, B>(lost: &[A], found: &[B], fits: impl Fn(&A, &B) -> bool) -> Vec<(usize, usize)> {
    fn only(mut places: impl Iterator<Item = usize>) -> Option<usize> {
        places.next().filter(|_| places.next().is_none())
    }
    let partner = |own: usize| {
        let other = only((0..found.len()).filter(|&other| fits(&lost[own], &found[other])))?;
        only((0..lost.len()).filter(|&rival| fits(&lost[rival], &found[other]))).map(|_| (own, other))
    };
    (0..lost.len()).filter_map(partner).collect()
}
