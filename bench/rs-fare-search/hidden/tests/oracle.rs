use fares::Network;
use std::{sync::mpsc, thread, time::Duration};

fn exhaustive(legs: &[(u32, u32, u32)], from: u32, to: u32, limit: usize) -> Option<u64> {
    if from == to {
        return Some(0);
    }
    let rest = limit.checked_sub(1)?;
    legs.iter()
        .filter(|leg| leg.0 == from)
        .filter_map(|leg| Some(u64::from(leg.2) + exhaustive(legs, leg.1, to, rest)?))
        .min()
}

#[test]
fn matches_exhaustive_search() {
    let mut seed = 7u64;
    let mut next = |n: u64| {
        seed = seed * 48271 % 2147483647;
        (seed % n) as u32
    };
    for _ in 0..400 {
        let legs: Vec<_> = (0..18)
            .map(|_| (next(8), next(8), next(9).pow(3)))
            .collect();
        let mut network = Network::default();
        for &(from, to, fare) in &legs {
            network.add_leg(from, to, fare);
        }
        for to in 0..8 {
            for limit in 0..6 {
                assert_eq!(
                    network.cheapest(0, to, limit),
                    exhaustive(&legs, 0, to, limit),
                    "to {to} in {limit}: {legs:?}"
                );
            }
        }
    }
}

#[test]
fn many_loops() {
    let (done, result) = mpsc::channel();
    thread::spawn(move || {
        let mut network = Network::default();
        for from in 0..200 {
            for step in 1..10 {
                network.add_leg(from, (from + step) % 200, 1);
            }
        }
        done.send((network.cheapest(0, 199, 60), network.cheapest(0, 999, 60)))
    });
    assert_eq!(
        result.recv_timeout(Duration::from_secs(8)),
        Ok((Some(23), None))
    );
}
