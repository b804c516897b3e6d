//! A server's game, with the world that `godot/tests/fixtures/yard.tscn` exports.

use glam::{Vec2, Vec3};
use loam_core::gameplay::combat::Damage;
use loam_core::gameplay::dialogue::ink::InkValue;
use loam_core::net::game::{
    Call, Game as Rules, GameCommand, GameEvent, GameState, StandardGame, StateChanges, vector_value,
};
use loam_core::net::{Action, Argument, Happening, Host, Id, Identity, Limits, Report, Request, World, slot};
use loam_core::sim::{Command, Part};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::net_play::Game;
use crate::net_worlds::world;
use crate::support::{numbers_in, seeded};

/// Format 3, with one of everything. It must load and play so in every release.
const YARD: &str = include_str!("../../../../godot/tests/fixtures/world_3.json");

/// A test's own requests stand in for a game's rules.
struct Puppeteer;

impl Rules for Puppeteer {
    fn handle(&mut self, event: &GameEvent, state: &GameState) -> Vec<GameCommand> {
        let GameEvent::Requested(request) = event else { return StandardGame.handle(event, state) };
        let (player, node) = (request.player, request.node_argument(0).unwrap_or(request.player));
        vec![match request.action.as_str() {
            "go" => GameCommand::Teleport { node, to: request.argument(1).unwrap() },
            "hurt" => Command::Damage(Damage::new(node, request.argument(1).unwrap(), Some(player))).into(),
            "give" => GameCommand::Give {
                bag: state.bag_of(player).unwrap(),
                item: "gem".into(),
                count: request.argument(0).unwrap(),
            },
            "spawn" => GameCommand::Spawn { path: request.argument(0).unwrap(), at: request.argument(1) },
            "remove" => GameCommand::Remove { node },
            "detonate" => Command::Detonate { explosive: node }.into(),
            "pay" => GameCommand::SetFlag { name: "coins".into(), value: 3 },
            _ => return StandardGame.handle(event, state),
        }]
    }

    fn functions(&self) -> &[&str] {
        &["count"]
    }

    fn answer(&mut self, call: &Call, state: &GameState) -> Option<InkValue> {
        Some(InkValue::Int(state.count(state.bag_of(call.player)?, "coin") as i32))
    }
}

fn account(number: usize) -> Identity {
    Identity::Account(number.to_string())
}

fn open(world: World, saved: StateChanges, players: usize) -> Game {
    let mut host = Host::new(&world, Limits::default(), Box::new(Puppeteer)).unwrap();
    host.restore(saved.clone()).unwrap();
    let mut game = Game::with(host, world, 0);
    (0..players).for_each(|it| game.admit(account(it), saved.accounts.get(&it.to_string()).cloned()));
    game.changes = saved;
    game.run(0.5);
    game
}

fn yard(players: usize) -> Game {
    open(world(YARD), StateChanges::default(), players)
}

fn node(id: Id) -> Value {
    json!({ "node": id })
}

fn items(item: &str, count: u32) -> Value {
    json!({ "Dictionary": ["Nil", "Nil", [item, count]] })
}

impl Game {
    fn find(&self, path: &str) -> Id {
        self.host.state().find(path).expect(path)
    }

    fn bag(&self, index: usize) -> Id {
        self.host.state().bag_of(self.clients[index].id).unwrap()
    }

    fn count(&self, index: usize, item: &str) -> u64 {
        self.host.state().count(self.bag(index), item)
    }

    fn act(&mut self, index: usize, node: Id, verb: &str, arguments: &[Value]) -> Result<(), String> {
        let argument =
            |it: &Value| it["node"].as_u64().map_or_else(|| Argument::Value(it.to_string()), Argument::Node);
        self.ask(
            index,
            Request::Action(Action {
                node,
                verb: verb.into(),
                arguments: arguments.iter().map(argument).collect(),
                seen: 1e9,
            }),
        )
    }

    fn go(&mut self, index: usize, x: f32, z: f32) {
        self.act(index, 0, "go", &[Value::Null, json!([x, 0, z])]).unwrap();
        self.run(0.5);
        self.clients[index].worst = 0.0;
    }

    fn walk(&mut self, velocity: Vec2, seconds: f32) {
        self.clients[0].velocity = velocity;
        self.run(seconds);
        self.clients[0].velocity = Vec2::ZERO;
        self.run(0.3);
    }

    /// As a client has it.
    fn part(&self, index: usize, node: Id) -> Option<Part> {
        Part::from_record(self.clients[index].replica.get((node, slot::PART))?)
    }

    fn health(&self, body: Id) -> f64 {
        let state = self.host.state();
        state.simulation().entities.healths.get(state.find_below(body, "Health").unwrap()).unwrap().points()
    }

    fn signals(&self, index: usize, wanted: &str) -> usize {
        self.clients[index]
            .heard
            .iter()
            .filter(|it| matches!(it, Happening::Signal { name, .. } if name == wanted))
            .count()
    }

    fn is_open(&self, door: &str) -> bool {
        self.host.state().simulation().entities.doors.get(self.find(door)).unwrap().is_open
    }

    fn lying(&self, item: &str) -> Vec<u64> {
        self.host
            .state()
            .simulation()
            .entities
            .pickups
            .values()
            .filter(|it| it.item == item)
            .map(|it| it.count)
            .collect()
    }
}

#[test]
fn a_locked_door_stops_a_player_on_both_sides_until_it_has_the_key() {
    let mut game = yard(2);
    game.walk(Vec2::X * 4.0, 3.0);
    assert!(game.feet(0).x < 6.0 && game.clients[0].worst < 0.001, "{}", game.clients[0].worst);
    assert_eq!([game.signals(0, "refused"), game.signals(1, "refused")], [1, 1]);
    game.go(0, 3.0, -4.0);
    assert_eq!(
        (game.count(0, "key"), game.host.state().find("Key"), game.signals(1, "collected")),
        (1, None, 1)
    );
    game.go(0, 0.0, 0.0);
    game.walk(Vec2::X * 4.0, 3.0);
    assert!(game.feet(0).x > 10.0 && game.clients[0].worst < 0.001, "{}", game.clients[0].worst);
    assert_eq!((game.count(0, "key"), game.signals(1, "unlocked")), (0, 1));
}

#[test]
fn a_plate_holds_its_door_open_and_a_laser_hurts_once_whoever_runs_through() {
    let mut game = yard(1);
    game.go(0, -4.0, 0.0);
    assert!(game.is_open("Hatch"));
    game.go(0, 0.0, 4.0);
    assert!(!game.is_open("Hatch"));
    game.walk(Vec2::Y * 9.0, 1.0);
    assert_eq!((game.health(game.clients[0].id), game.signals(0, "tripped")), (85.0, 1));
}

#[test]
fn of_two_players_within_reach_the_first_to_ask_gets_a_pickup() {
    let mut game = yard(3);
    game.go(2, 0.0, -12.0);
    let gem = game.find("Gem");
    assert_eq!(game.act(2, gem, "collect", &[]), Err("That is out of reach.".into()));
    assert_eq!([1, 0].map(|it| game.act(it, gem, "collect", &[]).is_ok()), [true, false]);
    game.run(0.3);
    game.admit(account(3), None);
    game.run(0.3);
    assert_eq!([0, 1].map(|it| game.count(it, "gem")), [0, 1]);
    assert!(game.clients.iter().all(|it| it.replica.records_of(gem).count() == 0));
}

#[test]
fn a_wolf_kills_a_player_who_starts_again_and_others_see_its_health_but_not_its_bag() {
    let mut game = yard(2);
    game.go(0, 40.0, -6.0);
    game.run(4.5);
    let (player, state) = (game.clients[0].id, game.host.state());
    assert!(game.part(1, state.find_below(player, "Health").unwrap()).unwrap().is_dead());
    assert_eq!([0, 1].map(|it| game.part(it, game.bag(0)).is_some()), [true, false]);
    game.walk(Vec2::X * 4.0, 0.5);
    assert!((game.feet(0).x - 40.0).abs() < 0.01);
    game.run(5.0);
    assert!(game.feet(0).length() < 0.5 && game.health(player) == 100.0);
    assert_eq!([game.signals(1, "died"), game.signals(1, "revived")], [1, 1]);
}

#[test]
fn a_client_has_the_state_of_what_is_near_and_gets_it_again_when_it_comes_back() {
    let mut game = yard(1);
    let (wolf, health) = (game.find("Wolf"), game.find("Wolf/Health"));
    game.go(0, -90.0, 0.0);
    game.act(0, 0, "hurt", &[node(wolf), json!(5)]).unwrap();
    game.run(1.0);
    assert!(game.part(0, health).is_none() && !game.session(0).remotes().contains_key(&wolf));
    game.go(0, 0.0, 0.0);
    assert!(matches!(game.part(0, health), Some(Part::Health(it)) if it.points == 45.0));
    assert!(
        game.session(0).remotes()[&wolf].position.distance(game.host.state().position(wolf).unwrap()) < 1.0
    );
}

#[test]
fn a_clients_shots_and_blows_count_within_its_limits() {
    let mut game = yard(2);
    let (shots, target) = (game.find("Shots"), game.find("Target"));
    let shot = |from: Vec3, damage: f64| {
        [
            vector_value(from),
            vector_value((Vec3::new(-3.0, 1.0, 3.0) - from) * 9.0),
            json!(30),
            json!(damage),
            Value::Null,
        ]
    };
    game.act(0, shots, "@fire", &shot(Vec3::Y, 7.0)).unwrap();
    game.act(0, target, "@strike", &[json!(3), json!("")]).unwrap();
    assert!(game.act(0, shots, "@fire", &shot(Vec3::Y, 101.0)).unwrap_err().contains("max_damage"));
    assert!(game.act(0, shots, "@fire", &shot(Vec3::Y * 9.0, 7.0)).unwrap_err().contains("reach"));
    assert!(game.act(0, game.find("Wolf"), "@strike", &[json!(3), json!("")]).unwrap_err().contains("reach"));
    game.run(0.5);
    let launches = |index: usize| {
        game.clients[index].heard.iter().filter(|it| matches!(it, Happening::Launch { .. })).count()
    };
    assert_eq!((game.health(target), [0, 1].map(launches), game.signals(0, "hit")), (90.0, [0, 1], 1));
}

#[test]
fn a_crate_lands_is_stood_on_with_no_correction_and_is_pushed_and_thrown() {
    let mut game = yard(1);
    game.run(3.0);
    let place = |game: &Game| game.host.state().position(game.find("Crate")).unwrap();
    assert!(place(&game).distance(Vec3::new(0.0, 0.5, -8.0)) < 0.02, "{}", place(&game));
    game.act(0, 0, "go", &[Value::Null, json!([0, 1.1, -8])]).unwrap();
    game.run(0.5);
    game.clients[0].worst = 0.0;
    game.walk(Vec2::X * 0.2, 1.0);
    assert!((game.feet(0).y - 1.0).abs() < 0.05 && game.clients[0].worst < 0.001, "{}", game.feet(0));
    game.go(0, 0.0, -6.0);
    game.walk(Vec2::NEG_Y * 2.0, 3.0);
    let pushed = place(&game);
    assert!(pushed.z < -10.0 && game.feet(0).z > pushed.z + 0.7, "{pushed}");
    game.act(0, 0, "detonate", &[node(game.find("Mine"))]).unwrap();
    game.run(4.0);
    assert!(place(&game).x < pushed.x - 1.0 && place(&game).y > 0.45, "{}", place(&game));
}

#[test]
fn a_tree_of_built_in_nodes_runs_and_a_farmers_yield_heaps_up_once_for_all() {
    let mut game = yard(2);
    game.run(12.5);
    let sentry = game.host.state().position(game.find("Sentry")).unwrap();
    assert!(sentry.distance(Vec3::new(-20.0, 0.0, -30.0)) < 1.6, "{sentry}");
    assert!(matches!(game.lying("gem")[..], [1, 6..=7]), "{:?}", game.lying("gem"));
    assert_eq!(game.signals(1, "yielded") as u64, game.lying("gem")[1]);
}

#[test]
fn a_shop_keeps_its_prices_and_a_chest_its_reach() {
    let mut game = yard(2);
    let (shop, chest, own) = (game.find("Shop/Stock"), game.find("Chest/Stock"), node(game.bag(0)));
    let buy = |price: u32| [json!(0), json!("helmet"), own.clone(), json!(1), json!("coin"), json!(price)];
    game.go(0, 0.0, -22.0);
    assert!(game.act(0, shop, "@sell", &buy(7)).unwrap_err().contains("price"));
    assert!(game.act(0, shop, "@transfer_all", std::slice::from_ref(&own)).unwrap_err().contains("shop"));
    assert!(game.act(1, chest, "@transfer_all", &[node(game.bag(1))]).unwrap_err().contains("reach"));
    assert!(
        game.act(0, chest, "@transfer_all", &[node(game.bag(1))]).unwrap_err().contains("another player")
    );
    game.act(0, shop, "@sell", &buy(8)).unwrap();
    game.act(0, chest, "@transfer_all", &[own]).unwrap();
    game.act(0, game.bag(0), "@equip", &[json!("me"), json!("helmet"), json!(false)]).unwrap();
    game.run(0.3);
    assert_eq!(
        (["coin", "gem"].map(|it| game.count(0, it)), game.health(game.clients[0].id)),
        ([2, 3], 120.0)
    );
}

#[test]
fn a_trade_takes_the_same_terms_from_both_and_happens_whole_or_not_at_all() {
    let mut game = yard(2);
    game.act(1, 0, "give", &[json!(2)]).unwrap();
    let ids = [0, 1].map(|it| json!(game.clients[it].id));
    let offer = |game: &mut Game, coins, gems| {
        game.act(0, 0, "@offer", &[ids[1].clone(), items("coin", coins), items("gem", gems)])?;
        game.act(1, 0, "@offer", &[ids[0].clone(), items("gem", gems), items("coin", 4)])
    };
    let bags = |game: &Game| [0, 1].map(|it| ["coin", "gem"].map(|item| game.count(it, item)));
    offer(&mut game, 3, 2).unwrap();
    assert!(offer(&mut game, 4, 3).unwrap_err().contains("no longer has"));
    assert!(offer(&mut game, 11, 1).unwrap_err().contains("do not have"));
    assert_eq!(bags(&game), [[10, 0], [10, 2]]);
    offer(&mut game, 4, 2).unwrap();
    game.run(0.3);
    assert_eq!(bags(&game), [[6, 2], [14, 0]]);
    assert!(
        game.clients
            .iter()
            .all(|it| matches!(it.told.last(), Some(Report::Message { name, .. }) if name == "@traded"))
    );
}

#[test]
fn two_players_each_have_a_conversation_of_their_own_with_one_speaker() {
    let mut game = yard(2);
    let (ferry, sage) = (game.find("Ferryman/Dialogue"), game.find("Sage/Dialogue"));
    let choose = |game: &mut Game, index, dialogue, text: &str| {
        game.act(index, dialogue, "@choose", &[json!(0), json!(text)])
    };
    choose(&mut game, 0, ferry, "How much?").unwrap();
    assert!(choose(&mut game, 0, ferry, "Pay").unwrap_err().contains("no longer there"));
    game.act(1, ferry, "@start", &[json!("")]).unwrap();
    game.act(0, 0, "pay", &[]).unwrap();
    choose(&mut game, 0, ferry, "Pay").unwrap();
    game.run(0.3);
    let line = |id: &str| Some(Part::Dialogue { line: Some(id.into()), story: None });
    assert_eq!([0, 1].map(|it| game.part(it, ferry)), [line("again"), line("hello")]);
    assert_eq!((game.host.state().flag("paid"), [0, 1].map(|it| game.signals(it, "event"))), (1, [1, 0]));
    choose(&mut game, 0, sage, "I have 10 coins.").unwrap();
    let mut game = open(world(YARD), (game.run(0.1), game.changes).1, 2);
    assert_eq!([0, 1].map(|it| choose(&mut game, it, sage, "I have 10 coins.").is_ok()), [false, true]);
}

#[test]
fn a_restart_keeps_the_world_and_each_account_even_through_a_world_that_lacks_their_nodes() {
    let mut game = yard(2);
    game.go(0, 3.0, -4.0);
    game.go(0, 5.0, 0.0);
    game.go(1, -9.0, 9.0);
    game.act(0, 0, "spawn", &[json!("Wolf"), json!([80, 0, 80])]).unwrap();
    game.act(0, 0, "remove", &[node(game.find("Wolf"))]).unwrap();
    game.act(0, 0, "give", &[json!(5000)]).unwrap();
    game.act(0, 0, "hurt", &[node(game.find("Target")), json!(30)]).unwrap();
    game.act(1, 0, "hurt", &[Value::Null, json!(1000)]).unwrap();
    game.run(2.2);
    let facts = |game: &Game| {
        let (state, gems) = (game.host.state(), game.lying("gem").into_iter().max());
        let wolves: Vec<_> =
            state.group("wolves").into_iter().map(|it| state.position(it).unwrap().x.round()).collect();
        let healths = [game.find("Target"), game.clients[1].id].map(|it| game.health(it));
        (
            game.is_open("Gate"),
            state.find("Key"),
            wolves,
            gems,
            game.count(0, "gem"),
            healths,
            game.feet(1).round(),
        )
    };
    let before = facts(&game);
    assert_eq!(before, (true, None, vec![80.0], Some(1139), 3861, [70.0, 0.0], Vec3::new(-9.0, 0.0, 9.0)));
    let mut bare = open(World { game: None, ..world(YARD) }, game.changes.clone(), 2);
    assert!(bare.faults.iter().any(|it| it.contains("'/Gate'")));
    let mut renamed = open(world(&YARD.replace("\"Bag\"", "\"Sack\"")), std::mem::take(&mut bare.changes), 1);
    assert_eq!(renamed.count(0, "gem"), 0);
    let mut game = open(world(YARD), std::mem::take(&mut renamed.changes), 2);
    assert_eq!(facts(&game), before);
    game.run(3.0);
    assert_eq!(game.health(game.clients[1].id), 100.0);
}

#[test]
fn a_command_that_cannot_be_carried_out_is_logged() {
    let mut game = yard(1);
    game.act(0, 0, "spawn", &[json!("Wolff")]).unwrap();
    game.act(0, 0, "remove", &[]).unwrap();
    game.act(0, 0, "dance", &[]).unwrap();
    game.run(0.2);
    assert!(game.faults[0].contains("'Wolff'") && game.faults[1].contains("no player"), "{:?}", game.faults);
    assert_eq!(game.clients[0].told, [Report::Notice("This server has no such action.".into())]);
}

#[test]
fn a_fault_in_the_game_is_named_by_its_node() {
    for (old, new, words) in [
        (
            "\"sight_distance\":18.0",
            "\"sight_distance\":-1",
            "in the node 'Wolf/Brain': sight_distance must be from 0",
        ),
        ("\"sight_distance\":18.0", "\"sight_distance\":1e30", "sight_distance"),
        ("\"name\":\"Hatch\"", "\"name\":\"Gate\"", "which no sibling has"),
        ("\"mass\":5.0", "\"mass\":0", "in the node 'Crate': mass must be"),
        ("\"door\":{\"is_open\"", "\"door\":{\"open\"", "unknown field `open`"),
        ("-> END", "-> NOWHERE", "sage.ink"),
    ] {
        assert!(YARD.contains(old), "{old}");
        let fault = World::from_bytes(YARD.replacen(old, new, 1).as_bytes())
            .and_then(|it| it.check())
            .expect_err(new);
        assert!(fault.to_string().contains(words), "{fault}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_game_with_any_numbers_is_refused_or_runs(edits in prop::collection::vec((any::<prop::sample::Index>(), 0..7usize), 1..6)) {
        let mut file: Value = serde_json::from_str(YARD).unwrap();
        let mut numbers = numbers_in(&mut file["game"]);
        for (index, which) in edits {
            **index.get_mut(&mut numbers) = json!([0, 1, 3, -1, 40, 900_000, 1e30])[which].clone();
        }
        if let Some(world) = World::from_bytes(file.to_string().as_bytes()).ok().filter(|it| it.check().is_ok()) {
            open(world, StateChanges::default(), 1).go(0, 40.0, -6.0);
        }
    }

    #[test]
    fn no_requests_make_or_lose_an_item(requests in prop::collection::vec((0..2usize, 0..6usize, 0..11usize, prop::collection::vec(0..17usize, 0..7)), 0..60)) {
        let mut game = yard(2);
        (0..2).for_each(|it| game.go(it, it as f32, -22.0));
        let bags = [game.bag(0), game.bag(1), game.find("Shop/Stock"), game.find("Chest/Stock")];
        let total = |game: &Game| ["coin", "gem"].map(|item| bags.iter().map(|&it| game.host.state().count(it, item)).sum::<u64>());
        let before = total(&game);
        let plain = json!([0, 1, 2, 8, -1, 1e300, "coin", "gem", "helmet", true, items("coin", 1), items("gem", 0), [1, 2]]);
        let values: Vec<_> = plain.as_array().unwrap().iter().cloned().chain(bags.map(node)).collect();
        let verbs = ["@transfer", "@transfer_all", "@sell", "@split_stack", "@move_stack", "@offer", "@equip", "@unequip", "@choose", "@strike", "@fire"];
        for (player, target, verb, arguments) in requests {
            let arguments: Vec<_> = arguments.into_iter().map(|it| values[it].clone()).collect();
            _ = game.act(player, [&bags[..], &[0, 77]].concat()[target], verbs[verb], &arguments);
        }
        game.run(0.2);
        prop_assert_eq!(total(&game), before);
    }
}
