//! Random numbers that are the same on every machine.

use rand::SeedableRng;
use sha2::{Digest, Sha256};

/// The one generator that phosnav uses. Its stream does not depend on the platform.
pub type Rng = rand::rngs::ChaCha8Rng;

/// A generator for one `purpose`, independent of those for other purposes and indices.
pub fn rng(seed: u64, purpose: &str, index: u64) -> Rng {
    let hash = Sha256::new()
        .chain_update(seed.to_le_bytes())
        .chain_update(index.to_le_bytes())
        .chain_update(purpose);
    Rng::from_seed(hash.finalize().into())
}
