//! How much damage or healing something deals.

use crate::base::Dice;

/// `flat + ap × the source's ap + map × the source's map + hp_max × the receiver's hp_max + hit × the damage that
/// triggered the rule`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Amount {
    pub flat: Term,
    pub ap: Term,
    pub map: Term,
    pub hp_max: Term,
    pub hit: Term,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Term {
    pub least: f64,
    pub most: f64,
}

impl From<f64> for Term {
    fn from(value: f64) -> Self {
        Self { least: value, most: value }
    }
}

impl Amount {
    fn terms(&self) -> [Term; 5] {
        [self.flat, self.ap, self.map, self.hp_max, self.hit]
    }

    pub(crate) fn is_random(&self) -> bool {
        self.terms().iter().any(|term| term.least < term.most)
    }

    /// What it comes to on average, with no hit.
    pub(crate) fn usual(&self, power: [f64; 2], hp_max: f64) -> f64 {
        self.sum(power, hp_max, 0.0, || 0.5)
    }

    /// Each term that is a range rolls by itself. `dice` is called only if there is one.
    pub(crate) fn roll(&self, power: [f64; 2], hp_max: f64, hit: f64, dice: impl Fn() -> Dice) -> f64 {
        let mut rolls = None;
        self.sum(power, hp_max, hit, || rolls.get_or_insert_with(|| dice().fork_name("amount")).fraction())
    }

    /// `pick` says how far each range goes from its least to its most.
    fn sum(&self, [ap, map]: [f64; 2], hp_max: f64, hit: f64, mut pick: impl FnMut() -> f64) -> f64 {
        let mut size = |Term { least, most }| if least < most { least + (most - least) * pick() } else { least };
        self.terms().into_iter().zip([1.0, ap, map, hp_max, hit]).map(|(term, of)| size(term) * of).sum()
    }
}
