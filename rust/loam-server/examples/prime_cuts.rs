//! The server of Loam's demo, *Prime Cuts*. It has the rules that the scripts in `godot/scripts/game` have in solo play, and
//! reads its numbers from their exported variables.

use std::process::ExitCode;

use loam_server::glam::Vec3;
use loam_server::loam_core::base::hash::Rng;
use loam_server::loam_core::clock::Cooldown;
use loam_server::loam_core::gameplay::combat::{DamageType, Health, Shot};
use loam_server::loam_core::gameplay::dialogue::ink::InkValue;
use loam_server::loam_core::net::Id;
use loam_server::loam_core::net::game::{Call, GameRequest, cooldown_value, vector_value};
use loam_server::loam_core::sim::{Command, Damage, Event, Request};
use loam_server::{Game, GameCommand, GameEvent, GameState, StandardGame};

const KEY: &str = "plant_key";
const RESPAWN_SECONDS: f64 = 30.0;
const SPELL_COST: f64 = 10.0;
/// In metres, and metres a second.
const MELEE_RANGE: f32 = 4.0;
const SHOT_RANGE: f32 = 30.0;
const SHOT_SPEED: f32 = 28.0;
/// The two in front are the likelier to be hit.
const EXPOSURE: [usize; 4] = [2, 2, 1, 1];

type Commands = Option<Vec<GameCommand>>;

struct PrimeCuts {
    dice: Rng,
}

/// One of a party's four.
#[derive(Clone, Copy)]
struct Member<'a> {
    place: usize,
    node: Id,
    health_node: Id,
    sheet: Id,
    state: &'a GameState,
}

impl<'a> Member<'a> {
    fn all(party: Id, state: &'a GameState) -> impl Iterator<Item = Self> {
        (0..EXPOSURE.len()).filter_map(move |place| {
            let node = state.find_below(party, &format!("Member{}", place + 1))?;
            Some(Self {
                place,
                node,
                health_node: state.find_below(node, "Health")?,
                sheet: state.find_below(node, "Sheet")?,
                state,
            })
        })
    }

    fn health(self) -> &'a Health {
        self.state.simulation().entities.healths.get(self.health_node).expect("a member has health")
    }

    fn stat(self, name: &str) -> f64 {
        self.state
            .simulation()
            .entities
            .sheets
            .get(self.sheet)
            .and_then(|it| it.value_of(name))
            .unwrap_or(0.0)
    }

    /// For the client's bars, as well as for these rules.
    fn start_cooldown(self, name: &str, seconds: f64) -> Option<GameCommand> {
        let clock = &self.state.simulation().clock;
        let value = cooldown_value(Cooldown::start(clock.now(), clock.real_seconds(seconds)).ok()?);
        Some(GameCommand::SetValue { node: self.node, name: name.into(), value })
    }
}

/// Each living member who has recovered casts, or else strikes, or else shoots.
fn attack(request: &GameRequest, state: &GameState) -> Commands {
    let (party, point) = (request.player, request.argument::<Vec3>(0)?);
    let (foe, eye) = (
        request.node_argument(1),
        state.position(party)? + Vec3::Y * state.value::<f32>(party, "eye_height")?,
    );
    let (foe, ahead) = (foe.filter(|&it| state.are_enemies(party, it)), (point - eye).try_normalize()?);
    let is_near = |it: &Id| {
        eye.distance(point) <= MELEE_RANGE
            && state.position(*it).is_some_and(|it| it.distance(point) <= MELEE_RANGE)
    };
    let (right, now, mut commands) =
        (ahead.cross(Vec3::Y).try_normalize()?, state.simulation().clock.now(), Vec::new());
    for member in Member::all(party, state)
        .filter(|it| !it.health().is_dead() && state.cooldown(it.node, "recovery").is_ready(now))
    {
        let position = eye + right * (0.3 * member.place as f32 - 0.45) - Vec3::Y * 0.3 + ahead * 0.6;
        let fire = |launcher, kind: &str, target| {
            let (velocity, damage) =
                ((point - position).try_normalize()? * SHOT_SPEED, member.stat(&format!("{kind}_damage")));
            let shot = Shot { position, velocity, range: SHOT_RANGE, damage };
            Some(GameCommand::Fire { launcher: state.find(launcher)?, shot, shooter: Some(party), target })
        };
        let (kind, sound, deed) = if state.value(member.node, "cut/is_caster")?
            && member.stat("mana") >= SPELL_COST
        {
            commands.push(GameCommand::SetStat {
                sheet: member.sheet,
                stat: "mana".into(),
                value: member.stat("mana") - SPELL_COST,
            });
            ("spell", "cast", fire("Spells", "spell", foe)?)
        } else if let Some(foe) = foe.filter(is_near) {
            let blow = Damage::new(foe, member.stat("melee_damage"), Some(party));
            (
                "melee",
                "strike",
                Command::Damage(Damage { kind: DamageType::new("blow").ok()?, point: Some(point), ..blow })
                    .into(),
            )
        } else {
            ("shot", "shoot", fire("Bolts", "shot", None)?)
        };
        let news = GameCommand::Send {
            player: party,
            name: "acted".into(),
            arguments: vec![sound.into(), vector_value(point)],
        };
        commands.extend([
            deed,
            member.start_cooldown("recovery", member.stat(&format!("{kind}_seconds")))?,
            news,
        ]);
    }
    Some(commands)
}

fn feed(request: &GameRequest, state: &GameState) -> Commands {
    let (bag, item) = (state.bag_of(request.player)?, request.argument::<String>(1)?);
    let member = Member::all(request.player, state).nth(request.argument(0)?)?;
    let amount = state.item_value(bag, &item, "nourishment")?;
    let is_wanted =
        !member.health().is_dead() && member.health().missing() > 0.0 && state.count(bag, &item) > 0;
    is_wanted.then(|| {
        vec![
            GameCommand::Take { bag, item, count: 1 },
            Command::HealHealth { health: member.health_node, amount }.into(),
        ]
    })
}

/// A member rises again in time. A monster leaves its loot, and most are replaced.
fn mourn(health: Id, state: &GameState) -> Commands {
    if let Some(party) = state.player_above(health) {
        let member = Member::all(party, state).find(|it| it.health_node == health)?;
        let timer = GameCommand::StartTimer { node: health, name: "rise".into(), seconds: RESPAWN_SECONDS };
        return Some(vec![timer, member.start_cooldown("respawn", RESPAWN_SECONDS)?]);
    }
    let monster = state.parent(health)?;
    let loot = GameCommand::DropLoot {
        table: state.value(monster, "kind/loot")?,
        at: state.position(monster)?,
        auto_collect: true,
    };
    let (name, seconds) =
        (format!("Dungeon/{}", state.name(monster)?), state.value(monster, "kind/respawn_seconds")?);
    let timer = (seconds > 0.0).then_some(GameCommand::StartTimer { node: state.find("")?, name, seconds });
    Some([loot, GameCommand::Remove { node: monster }].into_iter().chain(timer).collect())
}

fn try_gate(party: Id, state: &GameState) -> Commands {
    let (gate, bag) = (state.find("Dungeon/Gate")?, state.bag_of(party)?);
    let is_shut = !state.simulation().entities.doors.get(gate)?.is_open;
    (is_shut && state.count(bag, KEY) > 0).then(|| {
        vec![
            GameCommand::Take { bag, item: KEY.into(), count: 1 },
            Command::SetDoor { door: gate, is_open: true }.into(),
        ]
    })
}

/// For the stories' `give(item)` and `take(item, amount)`.
fn hand_over(Call { player, function, arguments }: &Call, state: &GameState) -> Commands {
    let bag = state.bag_of(*player)?;
    Some(vec![match (function.as_str(), &arguments[..]) {
        ("give", [InkValue::Text(item)]) => GameCommand::Give { bag, item: item.clone(), count: 1 },
        ("take", [InkValue::Text(item), InkValue::Int(count)]) => {
            GameCommand::Take { bag, item: item.clone(), count: (*count).try_into().ok()? }
        }
        _ => return None,
    }])
}

impl PrimeCuts {
    /// One of the living takes a party's hit, unless it evades that.
    fn share(&mut self, damage: Damage, state: &GameState) -> Commands {
        let living = Member::all(damage.target, state).filter(|it| !it.health().is_dead());
        let chances: Vec<_> = living.flat_map(|it| std::iter::repeat_n(it, EXPOSURE[it.place])).collect();
        let member = *chances
            .get(self.dice.below(chances.len().max(1)))
            .filter(|it| self.dice.unit() >= it.stat("evasion"))?;
        let effect = state.value(damage.target, "nausea").filter(|_| damage.kind.as_str() == "bile");
        let sickness = effect.map(|effect| GameCommand::ApplyEffect {
            sheet: member.sheet,
            effect,
            caster: damage.source,
        });
        Some(
            [Command::DamageHealth(Damage { target: member.health_node, ..damage }).into()]
                .into_iter()
                .chain(sickness)
                .collect(),
        )
    }

    fn commands(&mut self, event: &GameEvent, state: &GameState) -> Commands {
        match *event {
            GameEvent::Joined { player, .. } => Some(vec![GameCommand::Intercept { node: player }]),
            GameEvent::Requested(ref request) if request.action == "attack" => attack(request, state),
            GameEvent::Requested(ref request) if request.action == "feed" => feed(request, state),
            GameEvent::Called(ref call) => hand_over(call, state),
            GameEvent::DialogueEvent { player: ringer, ref name, .. } if name == "ending" => {
                let tell = |player| GameCommand::Send { player, name: name.clone(), arguments: Vec::new() };
                Some(state.players().filter(|&it| it != ringer).map(tell).collect())
            }
            GameEvent::Timer { node, ref name } if name == "rise" => {
                let points = state.simulation().entities.healths.get(node)?.max() / 2.0;
                Some(vec![Command::Revive { health: node, points }.into()])
            }
            GameEvent::Timer { ref name, .. } => {
                Some(vec![GameCommand::Spawn { path: name.clone(), at: None }])
            }
            GameEvent::Simulation(Event::Request(Request::TakeDamage(damage))) => self.share(damage, state),
            GameEvent::Simulation(Event::Request(Request::Heal { target, amount })) => Some(
                Member::all(target, state)
                    .map(|it| Command::HealHealth { health: it.health_node, amount }.into())
                    .collect(),
            ),
            GameEvent::Simulation(Event::Died { health }) => mourn(health, state),
            GameEvent::Simulation(Event::TriggerEntered { trigger, body })
                if state.name(trigger) == Some("Lock") =>
            {
                try_gate(body, state)
            }
            _ => Some(StandardGame.handle(event, state)),
        }
    }
}

impl Game for PrimeCuts {
    fn handle(&mut self, event: &GameEvent, state: &GameState) -> Vec<GameCommand> {
        self.commands(event, state).unwrap_or_default()
    }

    fn functions(&self) -> &[&str] {
        &["count", "give", "take"]
    }

    /// Only `count(item)` has a result.
    fn answer(&mut self, call: &Call, state: &GameState) -> Option<InkValue> {
        let [InkValue::Text(item)] = &call.arguments[..] else { return None };
        Some(InkValue::Int(state.count(state.bag_of(call.player)?, item).try_into().ok()?))
    }
}

fn main() -> ExitCode {
    loam_server::run(PrimeCuts { dice: Rng(1) })
}
