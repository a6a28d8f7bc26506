//! These helpers cost the wasm module one copy of each algorithm, where `sort_by_key` and collecting into a
//! B-tree each cost some 7 kB for every use.

/// Sorts stably by a numeric key.
pub fn sort_by_number<T>(items: &mut [T], number: impl FnMut(&T) -> u128) {
    items.sort_by_cached_key(number);
}

/// Collects by inserting one item at a time.
pub fn gather<T, C: Default + Extend<T>>(items: impl IntoIterator<Item = T>) -> C {
    let mut collection = C::default();
    collection.extend(items);
    collection
}
