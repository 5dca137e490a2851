//! The experiments that one move of a defence's control leads to.

use masquerade_experiment::{Lab, Recording};
use masquerade_topology::frontier::Frontier;
use masquerade_topology::{AttackerKind, Experiment, Ratio, VeilOptions};

/// Of the sliders for `ρ₀` and `λ`.
const STEPS: u32 = 20;
/// Their least value, their most and their step.
pub const SHARE: (f64, f64, f64) = (0.0, 1.0, 1.0 / STEPS as f64);

/// None unless it is the preset, tuned. Any other may be too large to keep many results of.
pub fn topology(now: &Experiment, recording: &Recording) -> Vec<Experiment> {
    // CIA trains a network for each result.
    if !now.builds_on(&Experiment::recorded(recording)) || now.view.attacker == AttackerKind::Cia {
        return Vec::new();
    }
    let switches: [fn(&mut Experiment); 3] = [
        |next| next.seed = next.seed.wrapping_add(1),
        |next| next.defence.evidence ^= true,
        |next| next.defence.obfuscation ^= true,
    ];
    slid(now, recording).chain(switches.map(|flip| with(now, flip))).collect()
}

/// On the same terms.
pub fn frontier(now: &Frontier, recording: &Recording) -> Vec<Frontier> {
    if !now.builds_on(&Frontier::recorded(recording)) {
        return Vec::new();
    }
    let switches: [fn(&mut VeilOptions); 4] = [
        |cures| cures.blind_decoy ^= true,
        |cures| cures.by_phrases ^= true,
        |cures| cures.quotes ^= true,
        |cures| cures.one_sentence ^= true,
    ];
    let flipped = switches.map(|flip| with(now, |next| flip(&mut next.cures)));
    let slid = slid(&now.experiment, recording).map(|one| with(now, |next| next.experiment = one));
    slid.chain(flipped).collect()
}

/// Every value of MIRAGE's three sliders, each one step from the one before.
fn slid(now: &Experiment, recording: &Recording) -> impl Iterator<Item = Experiment> {
    let shares = (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
    let ratios = shares.clone().filter_map(|share| share.to_string().parse::<Ratio>().ok());
    let counts = 1..=recording.cover(Experiment::NAME).1.paraphrases;
    (shares.map(|lambda| with(now, |next| next.defence.lambda = lambda)))
        .chain(ratios.map(|rho0| with(now, |next| next.defence.rho0 = rho0)))
        .chain(counts.map(|count| with(now, |next| next.defence.paraphrases = count)))
}

pub(super) fn with<T: Clone>(now: &T, edit: impl FnOnce(&mut T)) -> T {
    let mut next = now.clone();
    edit(&mut next);
    next
}
