//! Stat sheets: formulas, stacking, and effects on the clock.

use std::sync::Arc;

use loam_core::base::EntityId;
use loam_core::gameplay::sheet::{Effect, Pulse, SheetRules, SheetSpec, Stacking};
use loam_core::sim::{Command, Event, Part, SameIds, SceneNode, Simulation};
use loam_core::stats::{Modifiers, Operation};
use proptest::prelude::*;

use crate::support::seeded;

const STATS: [&str; 5] = ["might", "wit", "max_health", "power", "mana"];

fn spec(formulas: &[(&str, &str)], pools: &[(&str, &str)]) -> SheetSpec {
    let own = |all: &[(&str, &str)]| all.iter().map(|&(name, text)| (name.into(), text.into())).collect();
    SheetSpec {
        stats: vec!["might".into(), "wit".into()],
        formulas: own(formulas),
        pools: own(pools),
        ..SheetSpec::default()
    }
}

struct Hero {
    sim: Simulation,
    id: EntityId,
    deaths: usize,
}

impl Hero {
    fn new() -> Self {
        let mut sim = Simulation::default();
        let id = sim.spawn(SceneNode::default());
        sim.entities.healths.get_or_default(id);
        sim.entities.health_links.attach(id, Some(id));
        sim.entities.sheet_links.attach(id, Some(id));
        let formulas = [("max_health", "50 + 10 * bonus(might)"), ("power", "might * 0.1 + mana / 3")];
        sim.configure_sheet(id, spec(&formulas, &[("mana", "2 * wit")]), &[15.0, 10.1]).unwrap();
        Self { sim, id, deaths: 0 }
    }

    fn apply(&mut self, effect: Effect) -> bool {
        self.sim.apply_effect(self.id, Arc::new(effect), None).unwrap()
    }

    fn wait(&mut self, seconds: f64) {
        self.sim.clock.advance(self.sim.clock.real_seconds(seconds)).unwrap();
        self.sim.take_events();
        self.sim.in_graph(|sim, scene| sim.run_effects(scene));
        let commands = self
            .sim
            .take_events()
            .into_iter()
            .filter_map(|it| if let Event::Then(it) = it { Some(it) } else { None });
        for command in commands.collect::<Vec<_>>() {
            self.deaths +=
                self.sim.execute(command).iter().filter(|it| matches!(it, Event::Died { .. })).count();
        }
    }

    fn value(&self, stat: &str) -> f64 {
        self.sim.entities.sheets.get(self.id).unwrap().value_of(stat).unwrap()
    }

    fn health(&self) -> f64 {
        self.sim.entities.healths.get(self.id).unwrap().points()
    }

    fn state(&self) -> ([f64; 5], f64, usize, usize) {
        (
            STATS.map(|it| self.value(it)),
            self.health(),
            self.deaths,
            self.sim.entities.sheets.get(self.id).unwrap().effects().len(),
        )
    }
}

fn boost(amount: f64, duration: f64, stacking: Stacking) -> Effect {
    Effect { duration, stacking, max_stacks: 3, ..Effect::modifier("tea", "wit", Operation::Add, amount) }
}

fn pulsing(duration: f64, pulse: Pulse) -> Effect {
    Effect { name: format!("{pulse:?}"), duration, pulse: Some(pulse), ..Effect::default() }
}

fn modifiers() -> impl Strategy<Value = Effect> {
    (0..4, 0..5_usize, any::<bool>(), -3.0..7.0, 0..5_usize).prop_map(
        |(name, stat, is_add, amount, stacking)| Effect {
            name: format!("source {name}"),
            modifiers: Modifiers::one(
                STATS[stat],
                if is_add { Operation::Add } else { Operation::Multiply },
                amount,
            ),
            stacking: Stacking::ALL[stacking],
            ..Effect::default()
        },
    )
}

fn effects() -> impl Strategy<Value = Effect> {
    let pulse =
        (1..30, 0..2_usize, -3..3, 0..4, 0..4).prop_map(|(tenths, stat, change, damage, healing)| Pulse {
            period: f64::from(tenths) / 10.0,
            changes: [(["mana", "wit"][stat].into(), f64::from(change) * 0.7)].into(),
            damage: f64::from(damage),
            healing: f64::from(healing),
            ..Pulse::default()
        });
    (modifiers(), 0..40, prop::option::of(pulse)).prop_map(|(it, seconds, pulse)| Effect {
        duration: f64::from(seconds),
        pulse,
        ..it
    })
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn removing_every_modifier_restores_each_stat_exactly(
        all in prop::collection::vec((modifiers(), any::<bool>()), 0..30),
        order in Just([0, 1, 2, 3]).prop_shuffle(),
    ) {
        let mut hero = Hero::new();
        let before = STATS.map(|it| hero.value(it).to_bits());
        for (effect, is_modifier) in all {
            hero.apply(Effect { is_modifier, ..effect });
        }
        for name in order {
            hero.sim.remove_effects(hero.id, |it| it.effect.name == format!("source {name}"));
        }
        prop_assert_eq!(STATS.map(|it| hero.value(it).to_bits()), before);
    }

    #[test]
    fn a_jump_of_the_clock_gives_what_waiting_does(all in prop::collection::vec(effects(), 1..6), cut in 0..600) {
        let [mut jumper, mut waiter, mut loaded] = [(); 3].map(|()| Hero::new());
        for hero in [&mut jumper, &mut waiter] {
            hero.sim.execute(Command::SetHealth { health: hero.id, points: 40.0 });
            all.iter().for_each(|it| _ = hero.apply(it.clone()));
        }
        jumper.wait(60.0);
        (0..cut).for_each(|_| waiter.wait(0.1));
        let saved = serde_json::to_string(&waiter.sim.entities.save(waiter.id, &mut SameIds)).unwrap();
        (loaded.sim.clock, loaded.deaths) = (waiter.sim.clock.clone(), waiter.deaths);
        for part in serde_json::from_str::<Vec<Part>>(&saved).unwrap() {
            prop_assert_eq!(part.check(), Ok(()));
            loaded.sim.restore_part(loaded.id, &part, &mut SameIds).unwrap();
        }
        (cut..600).for_each(|_| waiter.wait(0.1));
        loaded.wait(f64::from(600 - cut) / 10.0);
        prop_assert_eq!(jumper.state(), waiter.state());
        prop_assert_eq!(loaded.state(), waiter.state());
    }

    #[test]
    fn no_text_makes_a_formula_panic(text in "([-+*/(), .0-9]|might|pow|min|é){0,30}") {
        let mut hero = Hero::new();
        if hero.sim.configure_sheet(hero.id, spec(&[("power", &text)], &[]), &[15.0, 10.0]).is_ok() {
            prop_assert!(hero.value("power").is_finite());
        }
    }
}

#[test]
fn formulas_follow_the_usual_order_of_operations() {
    for (text, wanted) in [
        ("2 + 3 * 4 - 6 / 2 - 1", 10.0),
        ("-(might - 5) * -2", 20.0),
        ("clamp(might, 1, 4) + min(1, 2) + max(1, 2) + pow(2, 3) + sqrt(9) + abs(-1)", 19.0),
        ("floor(2.5) + ceil(2.5) + round(.5) + bonus(13.9)", 9.0),
        ("1 / 0 + sqrt(-1) + later", 15.0),
    ] {
        let mut hero = Hero::new();
        hero.sim
            .configure_sheet(hero.id, spec(&[("power", text), ("later", "might")], &[]), &[15.0, 10.0])
            .unwrap();
        assert_eq!(hero.value("power"), wanted, "{text}");
    }
}

#[test]
fn a_wrong_formula_is_named_with_its_fault() {
    let deep = "(".repeat(100);
    for (text, words) in [
        ("mihgt + 1", "in the formula for 'power', there is no stat 'mihgt'. Did you mean 'might'?"),
        ("2 might", "it needs +, -, * or / at 'might'"),
        ("(1 + 2", "it needs ) at its end"),
        ("min(1)", "min() takes 2 values, not 1"),
        ("exec(1)", "there is no function 'exec'"),
        ("other", "power needs other needs power"),
        (&deep, "nests more than 64 deep"),
    ] {
        let error =
            SheetRules::new(&spec(&[("power", text), ("other", "power")], &[])).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn each_stacking_rule_has_its_own_outcome() {
    // +4 for 2 s, and after 1 s, +1 for 4 s. These are the bonuses at 1.5, 2.5, 5.5 and 6.5 s.
    for (stacking, wanted) in [
        (Stacking::Refresh, [1.0, 1.0, 0.0, 0.0]),
        (Stacking::Stack, [5.0, 1.0, 0.0, 0.0]),
        (Stacking::Extend, [1.0, 1.0, 1.0, 0.0]),
        (Stacking::Strongest, [4.0, 1.0, 0.0, 0.0]),
        (Stacking::Ignore, [4.0, 0.0, 0.0, 0.0]),
    ] {
        let mut hero = Hero::new();
        hero.apply(boost(4.0, 2.0, stacking));
        hero.wait(1.0);
        assert_eq!(hero.apply(boost(1.0, 4.0, stacking)), stacking != Stacking::Ignore);
        let found =
            [0.5, 1.0, 3.0, 1.0].map(|seconds| (hero.wait(seconds), (hero.value("wit") - 10.1).round()).1);
        assert_eq!(found, wanted, "{stacking:?}");
    }
    let mut hero = Hero::new();
    [1.0, 2.0, 4.0, 8.0].into_iter().for_each(|it| _ = hero.apply(boost(it, it, Stacking::Stack)));
    assert_eq!(hero.value("wit"), 24.1);
}

#[test]
fn poison_that_is_refreshed_keeps_its_beat_and_ends_at_death() {
    let (mut hero, poison) =
        (Hero::new(), pulsing(5.0, Pulse { period: 1.0, damage: 4.0, ..Pulse::default() }));
    for _ in 0..4 {
        hero.apply(poison.clone());
        hero.wait(0.5);
    }
    assert_eq!(hero.health(), 92.0);
    hero.apply(Effect { duration: 1000.0, ..poison });
    hero.wait(100.0);
    assert_eq!((hero.health(), hero.deaths, hero.state().3), (0.0, 1, 0));
}

#[test]
fn a_jump_of_centuries_ends_and_a_clock_that_is_set_back_adds_no_time() {
    let mut hero = Hero::new();
    let change = |stat: &str, amount| Pulse {
        period: 0.01,
        changes: [(stat.into(), amount)].into(),
        ..Pulse::default()
    };
    hero.apply(pulsing(0.0, change("wit", 1.0)));
    hero.apply(pulsing(0.0, Pulse { healing: 1.0, ..change("mana", 1.0) }));
    hero.wait(1.0e9);
    assert_eq!(hero.value("wit").floor(), 1.0e11 + 10.0);
    hero.sim.remove_effects(hero.id, |_| true);
    hero.apply(Effect { duration: 2.0, ..Effect::modifier("tea", "might", Operation::Add, 1.0) });
    hero.sim.clock.set_total_seconds(0.0).unwrap();
    let found = [0.1, 1.8, 0.3].map(|seconds| (hero.wait(seconds), hero.value("might")).1);
    assert_eq!(found, [16.0, 16.0, 15.0]);
}
