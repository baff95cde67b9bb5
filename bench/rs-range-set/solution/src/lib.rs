//! A set of integers, stored as ranges.

use std::ops::Range;

#[derive(Debug, Default)]
pub struct RangeSet {
    ranges: Vec<Range<u64>>,
}

impl RangeSet {
    /// The stored ranges: sorted, not empty and not touching.
    pub fn ranges(&self) -> &[Range<u64>] {
        &self.ranges
    }

    pub fn contains(&self, value: u64) -> bool {
        let index = self.ranges.partition_point(|r| r.end <= value);
        self.ranges.get(index).is_some_and(|r| r.contains(&value))
    }

    /// Adds every number in `range`.
    pub fn insert(&mut self, mut range: Range<u64>) {
        if range.is_empty() {
            return;
        }
        let first = self.ranges.partition_point(|r| r.end < range.start);
        let last = self.ranges.partition_point(|r| r.start <= range.end);
        for merged in self.ranges.drain(first..last) {
            range = range.start.min(merged.start)..range.end.max(merged.end);
        }
        self.ranges.insert(first, range);
    }

    /// Removes every number in `range` and returns how many were present.
    pub fn remove(&mut self, range: Range<u64>) -> u64 {
        if range.is_empty() {
            return 0;
        }
        let first = self.ranges.partition_point(|r| r.end <= range.start);
        let last = self.ranges.partition_point(|r| r.start < range.end);
        let mut removed = 0;
        let mut kept = Vec::new();
        for r in &self.ranges[first..last] {
            removed += r.end.min(range.end) - r.start.max(range.start);
            kept.extend([r.start..range.start, range.end..r.end]);
        }
        kept.retain(|r| !r.is_empty());
        self.ranges.splice(first..last, kept);
        removed
    }
}
