//! Every event, declared once. Its struct, its place in the outbox, and its saved and sent forms are all made from this.

/// Calls a macro with the declarations. A client fills in the field after a `+` by itself.
#[doc(hidden)]
#[cfg_attr(feature = "simulator", macro_export)]
macro_rules! with_events {
    ($then:ident $(, $next:ident)?) => { $then! { $($next)?

    sent_to_clients {
        /// A [`Monster`](crate::Monster) has been built and placed: time to attach its visuals.
        Spawned {
            /// The monster.
            entity: Entity,
            /// Where it stands.
            position: Vec2,
            /// Its master, if it is a summon, even a free one.
            summoner: Option<Entity>,
            /// The name of the spawn point, wave or death rule's skill that made it.
            origin: Option<Arc<str>>,
            /// Whether it replaces one that died.
            respawned: bool,
            /// Whether it comes from a [`Snapshot`](crate::Snapshot). It may then be hurt, a corpse, or a player for which the
            /// game named no entity. Attach its visuals, but play no entrance and roll no loot.
            restored: bool,
        } + {
            /// Its id, name, level, rank, radius and prefab.
            unit: Unit,
        }

        /// A unit died. It fires once for each life.
        Died {
            /// The unit.
            entity: Entity,
            /// Where it fell.
            position: Vec2,
            /// Whoever dealt it the most in the fatal step, or the fatal hit. If the game keeps its health and names nobody,
            /// that is the latest step or hit that hurt it.
            killer: Option<Entity>,
            /// Everyone who damaged it in this fight and by how much, in id order.
            attackers: Vec<LedgerEntry>,
        } + {
            /// Its id, name, level and rank.
            unit: Unit,
        }

        /// A unit's [`LifeState`] changed.
        StateChanged {
            /// The unit.
            entity: Entity,
            /// Its new state.
            state: LifeState,
            /// Why.
            reason: Reason,
        }

        /// A unit entered or left combat.
        CombatChanged {
            /// The unit.
            entity: Entity,
            /// Whether it is now in combat.
            in_combat: bool,
            /// Why.
            reason: Reason,
        }

        /// A monster's [`Awareness`] changed: time for a question mark or an exclamation mark over its head.
        AwarenessChanged {
            /// The monster.
            entity: Entity,
            /// What it is now.
            awareness: Awareness,
            /// Why.
            reason: Reason,
        }

        /// A unit took, changed or dropped its target.
        TargetChanged {
            /// The unit.
            entity: Entity,
            /// Its new target.
            target: Option<Entity>,
            /// Why.
            reason: Reason,
        }

        /// A monster called its allies, by a slot or a rule.
        Called {
            /// The caller.
            entity: Entity,
            /// The enemy that it wants help against.
            target: Option<Entity>,
            /// The assist class that it calls; 0 is any.
            class: u8,
            /// The slot that fired, counted from 0; `None` for a rule.
            slot: Option<u8>,
        }

        /// A monster answered a call.
        Answered {
            /// The one who answered.
            entity: Entity,
            /// The caller.
            caller: Entity,
            /// The enemy that it now fights.
            target: Entity,
            /// The slot that fired, counted from 0; `None` if a rule called.
            slot: Option<u8>,
        }

        /// A monster announced an attack, or a unit began a cast. [`Attacked`], [`SkillUsed`] or [`Interrupted`] follows, unless
        /// the game first despawns or disables the unit.
        WindingUp {
            /// The unit.
            entity: Entity,
            /// Whom it aims at: the caster, if the game has aimed it at a point.
            target: Entity,
            /// The skill; `None` for a plain attack.
            skill: Option<Arc<str>>,
            /// The wind-up or cast time, at the unit's speed. It lands at the first step after that.
            duration: Duration,
            /// The time of the step in which it lands, by [`MonsterAiClock::time`](crate::MonsterAiClock::time).
            lands_at: Duration,
            /// The shape and the place of the skill's area, if it has one.
            footprint: Option<Footprint>,
            /// Whether that area moves with the target. Otherwise it lands where it is shown, and can be dodged.
            follows_target: bool,
        }

        /// A wind-up or a cast came to nothing, or a cast that the game ordered could not begin.
        Interrupted {
            /// The unit.
            entity: Entity,
            /// The skill; `None` for a plain attack.
            skill: Option<Arc<str>>,
            /// Why.
            reason: Reason,
        }

        /// A monster made a plain attack.
        Attacked {
            /// The attacker.
            entity: Entity,
            /// The victim.
            target: Entity,
            /// Physical or magic.
            kind: DamageKind,
            /// Its `ap` or `map`, before the formula.
            power: f64,
        }

        /// A unit's skill took effect.
        SkillUsed {
            /// The caster.
            entity: Entity,
            /// The skill's name.
            skill: Arc<str>,
            /// Whom it was aimed at: the caster, if the game aimed it at a point or if the target has gone.
            target: Entity,
            /// The shape and the place of its area, if it has one.
            footprint: Option<Footprint>,
            /// Those on whom it landed, in id order, or for a chain in the order of its jumps.
            victims: Vec<Entity>,
        }

        /// A unit was hit. If the game keeps its health, this is the game's cue to lower it.
        Damaged {
            /// The victim.
            entity: Entity,
            /// The attacker.
            by: Option<Entity>,
            /// The final damage, after any shield, which may exceed the health that was left.
            amount: f64,
            /// How the hit went.
            outcome: Outcome,
            /// The skill, effect or rule that dealt it.
            cause: Option<Arc<str>>,
            /// Which defence it met.
            kind: DamageKind,
            /// Its element.
            element: Option<Arc<str>>,
            /// How much more it would have dealt but for shields and a health floor.
            absorbed: f64,
        }

        /// A unit was healed. If the game keeps its health, this is the game's cue to raise it.
        Healed {
            /// The unit.
            entity: Entity,
            /// The healer.
            by: Option<Entity>,
            /// The health gained or, if the game keeps it, offered.
            amount: f64,
            /// The skill, effect or rule that healed, the element of a hit that did, `"lifesteal"`, `"regen"`, `"revive"`, or
            /// `"reset"` on arriving home and when the zone is reset.
            cause: Option<Arc<str>>,
        }

        /// A unit gained or lost an effect, or a stack of one.
        EffectChanged {
            /// The unit.
            entity: Entity,
            /// The effect's name.
            effect: Arc<str>,
            /// How many stacks it now has; 0 when the effect has ended.
            stacks: u32,
            /// Who applied it.
            by: Option<Entity>,
        }

        /// A rule's `Emit` action fired.
        Emitted {
            /// The monster.
            entity: Entity,
            /// The name that the table gives.
            name: Arc<str>,
            /// The rule's target.
            target: Entity,
        }

        /// A monster reached the end of its lane, or the place that it was ordered to.
        Arrived {
            /// The monster.
            entity: Entity,
            /// Where it stands.
            position: Vec2,
        }

        /// A unit was put somewhere without walking there: pushed, by a dash or a blink, or to its master's side. It takes no
        /// time, so animate it from `from` to `to`.
        Displaced {
            /// The unit.
            entity: Entity,
            /// Where it stood.
            from: Vec2,
            /// Where it stands now, or should.
            to: Vec2,
            /// Why.
            reason: Reason,
            /// Whether the plugin has left the move to the game, which moves this unit: a player, or a monster that is
            /// [`Manual`](crate::Manual) or has a [`DesiredVelocity`](crate::DesiredVelocity).
            is_for_the_game: bool,
        }

        /// A unit was immune to an effect, a push or a taunt, which therefore did not happen. An aura or a field is refused in silence.
        Refused {
            /// The unit.
            entity: Entity,
            /// Who tried.
            by: Option<Entity>,
            /// The effect's name; `None` for a push or a taunt.
            effect: Option<Arc<str>>,
        }
    }

    kept_on_the_server {
        /// A rule would have used a skill, but for something other than its cooldown. It fires in every step in which that is
        /// so, and only if it is observed: it is for finding out why a monster never uses a skill.
        #[derive(EntityEvent)]
        SkillWithheld {
            /// The monster.
            entity: Entity,
            /// The skill's name.
            skill: Arc<str>,
            /// Why.
            reason: Reason,
        }

        /// A rule of a monster, or of an effect on a unit, fired.
        #[derive(EntityEvent)]
        RuleFired {
            /// The monster, or the effect's bearer.
            entity: Entity,
            /// The effect whose rule it is, if it is not the monster's own.
            effect: Option<Arc<str>>,
            /// The rule's name.
            rule: Arc<str>,
            /// The rule's target.
            target: Entity,
            /// The monster's phase once the rule has run.
            phase: u8,
        }

        /// A monster's way is barred: by an ally or a block in its lane, by walls, by its leash or by the game's physics.
        #[derive(EntityEvent)]
        Halted {
            /// The monster.
            entity: Entity,
            /// What stops it.
            stop: Stop,
        }

        /// A monster took another entry by `Become`, or another level or rank by an [`Order`](crate::Order). It is the same unit.
        #[derive(EntityEvent)]
        Transformed {
            /// The monster.
            entity: Entity,
            /// What it was.
            old: Unit,
            /// What it is now: time to change its visuals.
            unit: Unit,
        }

        /// A field was laid, or has ended. After a restore, read [`GroundFields`](crate::GroundFields) for those that there are.
        #[derive(EntityEvent)]
        FieldChanged {
            /// Who laid it. That entity may have been despawned since.
            entity: Entity,
            /// The field.
            field: GroundField,
            /// False once it has ended.
            is_there: bool,
        }

        /// The game gave the plugin something that it had to ignore, such as an unknown monster or a NaN. It is also logged
        /// as a warning.
        #[derive(Event)]
        Fault {
            /// The entity concerned, if there is one.
            entity: Option<Entity>,
            /// What was wrong, for a person to read.
            message: String,
        }
    }
    } };
}
pub(crate) use with_events;

/// Passes the declarations on to another macro as one plain list: `with_events!(in_one_list, other)`.
#[doc(hidden)]
#[cfg_attr(feature = "simulator", macro_export)]
macro_rules! in_one_list {
    (
        $then:ident
        sent_to_clients { $($(#[$doc:meta])* $name:ident { $($fields:tt)* } $(+ { $($own:tt)* })?)* }
        kept_on_the_server { $($others:tt)* }
    ) => {
        $then! { $($(#[$doc])* #[derive(EntityEvent)] $name { $($fields)* $($($own)*)? })* $($others)* }
    };
}
pub(crate) use in_one_list;
