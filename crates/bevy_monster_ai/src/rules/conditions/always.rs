//! `Always`.

use super::*;

pub(super) const WORD: Word<dyn Condition> =
    Word { name: "Always", read: |node, _| bare(node).map(|()| Box::new(Always) as _) };

#[derive(Debug)]
pub(crate) struct Always;

impl Condition for Always {
    fn holds(&self, _: &mut Case) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn it_holds_in_every_step() {
        let mut trial = Trial::of(r#"when: Always, do: Emit("x")"#);
        assert_eq!(trial.fires(3).len(), 3);
    }
}
