//! Counts and sorts made-up words for SECONDS.
use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

fn round(seed: &mut u64) -> usize {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for _ in 0..2000 {
        *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
        *counts.entry(format!("{:x}", *seed >> 54)).or_default() += 1;
    }
    let mut by_count: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    for (word, count) in counts {
        by_count.entry(count).or_default().push(word);
    }
    by_count.values_mut().map(|words| { words.sort(); words.join(",").len() }).sum()
}

fn main() {
    let seconds: f64 = std::env::args().nth(1).and_then(|word| word.parse().ok()).unwrap_or(1.0);
    let end = Instant::now() + Duration::from_secs_f64(seconds);
    let (mut seed, mut total) = (1, 0);
    while Instant::now() < end {
        total += round(&mut seed);
    }
    println!("{total}");
}
