//! Looking for free kills: fights in which a slower player wears a monster down, and is never struck.

mod ground;
mod player;
pub(crate) mod subject;
mod take;
mod trial;
pub(crate) mod tricks;

use self::{
    ground::Ground,
    subject::{Body, Subject},
    trial::Trial,
    tricks::Trick,
};
use crate::{Scenario, stage::scatter::Scatter};

/// How many times as slowly a kill is played again before it counts. A monster that was only slow to arrive or to give
/// up then has the time.
const SECOND_LOOK: u32 = 3;

pub(crate) enum Verdict {
    /// The promise does not cover it, for this reason.
    Exempt(&'static str),
    Probed {
        fights: u64,
        kills: Vec<FreeKill>,
    },
}

pub(crate) struct FreeKill {
    pub trick: Trick,
    pub seconds: f64,
    /// The fields of a scenario that plays it again, but for `based_on`.
    pub fields: String,
}

/// Tries each trick on one monster, up to `tries` times or until it works.
pub(crate) fn probe(base: &Scenario, subject: &Subject, tries: u32) -> Result<Verdict, String> {
    let body = match Body::measure(base, subject)? {
        Ok(body) => body,
        Err(reason) => return Ok(Verdict::Exempt(reason)),
    };
    let trial = Trial { base, subject, body: &body };
    let ground = Ground::survey(base, &body, &mut Scatter::new(subject.seed));
    if !trial.can_do_harm(ground.beside())? {
        return Ok(Verdict::Exempt("does no harm, even to a player beside it"));
    }

    let (mut fights, mut kills) = (0, Vec::new());
    for (number, trick) in (1..).zip(Trick::ALL) {
        // Each trick has rolls of its own, so that more tries only add to what fewer find.
        let mut rolls = Scatter::new(subject.seed ^ number << 56);
        for plan in (0..tries).filter_map(|_| trick.plan(&ground, &body, &mut rolls)) {
            fights += 1;
            if trial.play(&plan, 1)?.is_some()
                && let Some((seconds, fields)) = trial.play(&plan, SECOND_LOOK)?
            {
                kills.push(FreeKill { trick, seconds, fields });
                break;
            }
        }
    }
    Ok(if fights == 0 {
        Verdict::Exempt("stands where there is no room for any trick")
    } else {
        Verdict::Probed { fights, kills }
    })
}
