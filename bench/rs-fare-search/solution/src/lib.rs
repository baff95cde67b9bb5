//! Cheapest trips over one-way legs.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

pub type Stop = u32;

#[derive(Default)]
pub struct Network {
    legs: HashMap<Stop, Vec<(Stop, u32)>>,
}

impl Network {
    pub fn add_leg(&mut self, from: Stop, to: Stop, fare: u32) {
        self.legs.entry(from).or_default().push((to, fare));
    }

    /// The lowest fare for a trip of at most `max_legs` legs.
    pub fn cheapest(&self, from: Stop, to: Stop, max_legs: usize) -> Option<u64> {
        let mut fewest_legs = HashMap::new();
        let mut queue = BinaryHeap::from([Reverse((0, 0, from))]);
        while let Some(Reverse((total, used, stop))) = queue.pop() {
            if stop == to {
                return Some(total);
            }
            // A dearer arrival is worth following only if it took fewer legs.
            let fewest = fewest_legs.entry(stop).or_insert(max_legs);
            if used >= *fewest {
                continue;
            }
            *fewest = used;
            for &(next, fare) in self.legs.get(&stop).into_iter().flatten() {
                queue.push(Reverse((total + u64::from(fare), used + 1, next)));
            }
        }
        None
    }
}
