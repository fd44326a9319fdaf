//! Set unions for the states of the hazard models. Each says whether its set grew, as dataflow analysis needs to know.

/// Sets in `bits` those of `more`, and says whether any was new.
pub(super) fn unite<T: Copy + PartialEq + std::ops::BitOr<Output = T>>(bits: &mut T, more: T) -> bool {
    let before = *bits;
    *bits = before | more;
    before != *bits
}

/// Appends to `list` whatever it lacks of `more`, and says whether there was any.
pub(super) fn unite_lists<T: Copy + PartialEq>(list: &mut Vec<T>, more: &[T]) -> bool {
    let known = list.len();
    for item in more {
        if !list[..known].contains(item) {
            list.push(*item);
        }
    }
    list.len() > known
}
