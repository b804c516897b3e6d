//! A host and its clients with made-up time and links, so that every run is the same.

use std::collections::VecDeque;

use glam::{Vec2, Vec3, Vec3Swizzles};
use loam_core::movement::{Input, InputFlags};
use loam_core::net::game::{SavedCharacter, StandardGame, StateChanges};
use loam_core::net::{
    DisconnectReason, Happening, Host, Id, Identity, Inputs, Limits, MAX_IN_VIEW, PoseFlags, Replica, Report,
    Request, Roster, STEP, Session, Snapshot, VIEW_DISTANCE, World, clock_step, is_pet,
};
use rayon::ThreadPool;

use crate::net_worlds::{village, world};
use crate::support::pool;

const FLAT: &str = r#"{"terrain": null, "colliders": [{"transforms": [[1,0,0, 0,1,0, 0,0,1, 0,-1,0]],
    "solids": [{"shape": {"box": {"half_extents": [900, 1, 900]}}}]}]}"#;

pub struct Client {
    pub id: Id,
    session: Option<Session>,
    /// Each with when it arrives.
    up: VecDeque<(f64, Request)>,
    down: VecDeque<(f64, Vec<u8>)>,
    pub velocity: Vec2,
    jump: bool,
    pub worst: f32,
    last: Option<Snapshot>,
    pub replica: Replica,
    pub heard: Vec<Happening>,
    /// Notices and messages.
    pub told: Vec<Report>,
}

pub struct Game {
    world: World,
    pub host: Host,
    pub clients: Vec<Client>,
    pool: ThreadPool,
    frame: u32,
    /// Each way: the least delay, and the most that is added to it.
    delay: [f64; 2],
    /// Whether clients step in every frame, or in every other.
    stride: u32,
    /// All that the host has given for its store, and for its log.
    pub changes: StateChanges,
    pub faults: Vec<String>,
}

impl Game {
    fn new(world: World, players: usize) -> Self {
        Self::with(Host::new(&world, Limits::default(), Box::new(StandardGame)).unwrap(), world, players)
    }

    pub fn with(host: Host, world: World, players: usize) -> Self {
        let mut game = Self {
            world,
            host,
            clients: Vec::new(),
            pool: pool(2),
            frame: 0,
            delay: [0.02, 0.0],
            stride: 1,
            changes: StateChanges::default(),
            faults: Vec::new(),
        };
        (0..players).for_each(|number| game.join(number as u8));
        game.run(0.5);
        game
    }

    fn join(&mut self, key: u8) {
        self.admit(Identity::Guest([key; 16]), None);
    }

    pub fn admit(&mut self, identity: Identity, stored: Option<SavedCharacter>) {
        let id = self.host.join(identity, "Ada", stored).unwrap().id;
        let (session, up, down, velocity, jump, worst, last, replica, heard, told) = Default::default();
        self.clients.push(Client {
            id,
            session,
            up,
            down,
            velocity,
            jump,
            worst,
            last,
            replica,
            heard,
            told,
        });
    }

    pub fn run(&mut self, seconds: f32) {
        (0..(seconds / STEP).round() as u32).for_each(|_| self.step());
    }

    fn step(&mut self) {
        self.frame += 1;
        let now = f64::from(self.frame) / 60.0;
        let due = now + self.delay[0] + self.delay[1] * (f64::from(self.frame) * 0.618).fract();
        for client in &mut self.clients {
            while let Some((_, request)) = client.up.pop_front_if(|(at, _)| *at <= now) {
                self.host.hear(client.id, &Request::decode(&request.encode()).unwrap()).unwrap();
            }
            while let Some((_, bytes)) = client.down.pop_front_if(|(at, _)| *at <= now) {
                match (Report::decode(&bytes).unwrap(), &mut client.session) {
                    (Report::Welcome(it), session) => {
                        *session = Some(Session::new(&it, &self.world, now).unwrap())
                    }
                    (it @ (Report::Notice(_) | Report::Message { .. }), _) => client.told.push(it),
                    (Report::Roster(it), Some(session)) => session.update_roster(it),
                    (Report::News(it), Some(session)) => {
                        let update = client.replica.read(&it).unwrap();
                        session.update_obstacles(&client.replica, &update.changed).unwrap();
                        client.heard.extend(update.happenings);
                    }
                    (Report::Snapshot(it), Some(session)) => {
                        client.worst = client.worst.max(session.reconcile(&it, now));
                        client.last = Some(it);
                    }
                    (other, _) => panic!("{other:?}"),
                }
            }
            if let Some(session) = client.session.as_mut().filter(|_| self.frame.is_multiple_of(self.stride))
            {
                let (jump, delta) = (std::mem::take(&mut client.jump), STEP * self.stride as f32);
                client
                    .up
                    .extend(session.advance(client.velocity, jump, delta, now).map(|request| (due, request)));
            }
        }
        if self.frame.is_multiple_of(3) {
            let post = self.host.tick(&self.pool);
            self.changes.add(post.changes);
            self.faults.extend(post.faults);
            for packet in post.packets {
                let client = self.clients.iter_mut().find(|it| it.id == packet.to).unwrap();
                client.down.extend(packet.messages().map(|bytes| (due, bytes.to_vec())));
            }
        }
    }

    pub fn session(&self, index: usize) -> &Session {
        self.clients[index].session.as_ref().unwrap()
    }

    pub fn feet(&self, index: usize) -> Vec3 {
        self.clients[index].last.as_ref().unwrap().own.feet
    }

    pub fn ask(&mut self, index: usize, request: Request) -> Result<(), String> {
        self.host.hear(self.clients[index].id, &request)
    }
}

#[test]
fn a_prediction_holds_among_trees_and_walls_under_delay_and_jitter() {
    for (delay, stride) in [([0.075, 0.0], 1), ([0.15, 0.1], 1), ([0.075, 0.03], 2)] {
        let mut game = Game::new(village(), 3);
        (game.delay, game.stride) = (delay, stride);
        let mut metres = 0.0;
        for turn in 0..80 {
            let before = game.feet(0);
            for (index, client) in game.clients.iter_mut().enumerate() {
                client.velocity =
                    Vec2::from_angle(index as f32 * 2.0 + (turn as f32 * 0.7).sin() * 1.5) * 9.0;
                client.jump = turn % 3 == 0;
            }
            game.run(0.5);
            metres += before.distance(game.feet(0));
        }
        let worst: Vec<_> = game.clients.iter().map(|client| client.worst).collect();
        assert!(metres > 100.0 && worst.iter().all(|&it| it < 0.001), "{delay:?}: {worst:?} in {metres} m");
    }
}

#[test]
fn a_stall_in_mid_jump_is_corrected_and_then_forgotten() {
    let mut game = Game::new(world(FLAT), 1);
    (game.clients[0].velocity, game.clients[0].jump) = (Vec2::X * 5.0, true);
    game.run(0.2);
    game.delay = [3.0, 0.0];
    game.run(0.05);
    game.delay = [0.02, 0.0];
    game.run(5.0);
    assert!(std::mem::take(&mut game.clients[0].worst) > 0.1);
    game.run(2.0);
    let ahead = game.session(0).shown_feet(STEP).distance(game.feet(0));
    assert!(game.clients[0].worst == 0.0 && ahead < 1.5, "it runs {ahead} m ahead of the server");
}

#[test]
fn no_input_outruns_the_top_speed() {
    let mut game = Game::new(world(FLAT), 1);
    let start = game.feet(0);
    game.stride = u32::MAX;
    let first = 1000;
    for step in 0..600 {
        let inputs = [Input::new(Vec3::splat(f32::MAX), InputFlags::REST); 32];
        game.ask(0, Request::Inputs(Inputs::new(first + 32 * step, inputs.into_iter(), 0))).unwrap();
        game.step();
    }
    let metres = game.feet(0).distance(start);
    assert!((89.0..9.0 * (10.0 * 1.01 + 0.5)).contains(&metres), "{metres} m in 10 s");
}

#[test]
fn silence_does_not_hold_a_player_in_the_air() {
    let mut game = Game::new(world(FLAT), 1);
    game.stride = u32::MAX;
    game.ask(
        0,
        Request::Inputs(Inputs::new(1000, [Input::new(Vec3::ZERO, InputFlags::JUMP); 3].into_iter(), 0)),
    )
    .unwrap();
    game.run(0.25);
    assert!(game.feet(0).y > 0.1);
    game.run(1.2);
    assert!(game.feet(0).y < 0.01);
}

#[test]
fn one_who_falls_off_the_world_starts_again() {
    let mut game = Game::new(world(&FLAT.replace("900", "4")), 1);
    game.clients[0].velocity = Vec2::X * 9.0;
    game.run(2.0);
    assert!(game.feet(0).y < -3.0);
    game.clients[0].velocity = Vec2::ZERO;
    game.run(12.0);
    assert!(game.feet(0).length() < 0.01, "{}", game.feet(0));
}

#[test]
fn others_glide_at_their_own_speed_and_face_their_way_until_out_of_view() {
    let mut game = Game::new(world(FLAT), 2);
    game.delay = [0.075, 0.02];
    game.clients[1].velocity = Vec2::new(0.0, 5.0);
    game.run(3.0);
    let other = game.clients[1].id;
    for _ in 0..120 {
        let before = game.session(0).remotes()[&other].position;
        game.step();
        let remote = &game.session(0).remotes()[&other];
        assert!(
            ((remote.position - before) / STEP).distance(Vec3::Z * 5.0) < 0.4,
            "{}",
            (remote.position - before) / STEP
        );
        assert!(
            remote.velocity.distance(Vec3::Z * 5.0) < 0.2
                && remote.facing.y > 0.99
                && remote.flags.contains(PoseFlags::GROUNDED)
        );
    }
    game.clients[1].velocity = Vec2::ZERO;
    game.run(1.0);
    assert!(game.session(0).remotes()[&other].position.distance(game.feet(1)) < 0.007);
    game.clients[1].velocity = Vec2::new(0.0, 9.0);
    game.run(VIEW_DISTANCE / 9.0);
    assert!(game.session(0).remotes().is_empty() && game.session(0).players.len() == 2);
}

#[test]
fn each_is_told_of_just_the_nearest() {
    let mut game = Game::new(world(FLAT), 150);
    for (index, client) in game.clients.iter_mut().enumerate() {
        client.velocity = Vec2::from_angle(index as f32) * 9.0 * (index as f32 / 150.0).powi(3);
    }
    let speeds: Vec<_> = game.clients.iter().map(|it| it.velocity).collect();
    for _ in 0..5 {
        game.clients.iter_mut().zip(&speeds).for_each(|(it, speed)| it.velocity = *speed);
        game.run(4.0);
        // Those who have left the view linger for a moment.
        game.clients.iter_mut().for_each(|it| it.velocity = Vec2::ZERO);
        game.run(1.0);
        for index in 0..150 {
            let distance = |other: usize| game.feet(other).distance(game.feet(index));
            let mut near: Vec<_> =
                (0..150).filter(|&it| it != index && distance(it) <= VIEW_DISTANCE).collect();
            near.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            let mut wanted: Vec<_> = near.iter().take(MAX_IN_VIEW).map(|&it| game.clients[it].id).collect();
            let told: Vec<_> = game.session(index).remotes().keys().copied().collect();
            wanted.sort_unstable();
            assert_eq!(told, wanted);
        }
    }
}

#[test]
fn pets_land_apart_follow_and_go_when_recalled_or_left() {
    let mut game = Game::new(village(), 2);
    (0..3).for_each(|_| game.ask(0, Request::DeployPet { chassis: 0 }).unwrap());
    assert!(game.ask(0, Request::DeployPet { chassis: 0 }).unwrap_err().contains("limit is 3"));
    for velocity in [Vec2::ZERO, Vec2::new(4.0, 2.0), Vec2::new(-9.0, 0.0)] {
        game.clients[0].velocity = velocity;
        game.run(8.0);
        game.clients[0].velocity = Vec2::ZERO;
        game.run(6.0);
        let pets: Vec<_> =
            game.session(0).pets.keys().map(|id| game.session(0).remotes()[id].position).collect();
        assert!(
            pets.len() == 3 && pets.iter().all(|pet| pet.distance(game.feet(0)) < 5.0),
            "{pets:?}, {}",
            game.feet(0)
        );
        assert!((0..3).all(|it| pets[it].distance(pets[(it + 1) % 3]) > 0.5));
    }
    assert!(
        game.session(1)
            .pets
            .iter()
            .all(|(&id, &(owner, _))| is_pet(id) && owner == game.clients[0].id && !is_pet(owner))
    );
    game.ask(0, Request::RecallPets).unwrap();
    game.ask(1, Request::DeployPet { chassis: 0 }).unwrap();
    game.run(0.2);
    assert_eq!(game.session(0).pets.len(), 1);
    game.host.leave(game.clients[1].id);
    game.run(0.2);
    assert!(
        game.session(0).pets.is_empty() && game.session(0).remotes().is_empty() && game.host.pet_count() == 0
    );
}

#[test]
fn a_pet_is_refused_in_the_air_on_a_pillar_and_when_asked_for_too_often() {
    let mut game = Game::new(world(&FLAT.replace("900", "0.4")), 1);
    assert!(game.ask(0, Request::DeployPet { chassis: 0 }).unwrap_err().contains("no room"));
    game.clients[0].jump = true;
    game.run(0.4);
    assert!(game.ask(0, Request::DeployPet { chassis: 0 }).unwrap_err().contains("ground"));
    let mut game = Game::new(world(FLAT), 1);
    let answers: Vec<_> = (0..7)
        .map(|_| game.ask(0, Request::RecallPets).and(game.ask(0, Request::DeployPet { chassis: 0 })))
        .collect();
    assert!(answers[5].is_ok() && answers[6].as_ref().unwrap_err().contains("Wait"));
}

#[test]
fn a_pet_that_is_seen_before_it_is_listed_is_no_player() {
    let mut game = Game::new(world(FLAT), 1);
    game.ask(0, Request::DeployPet { chassis: 0 }).unwrap();
    game.run(0.5);
    let session = game.clients[0].session.as_mut().unwrap();
    session.pets.clear();
    session.update_roster(Roster::default());
    assert_eq!(session.remotes().keys().map(|&id| is_pet(id)).collect::<Vec<_>>(), [true]);
}

#[test]
fn one_who_comes_back_soon_has_the_same_name_and_place() {
    let mut game = Game::new(world(FLAT), 1);
    game.clients[0].velocity = Vec2::X * 5.0;
    game.run(4.0);
    let (name, place) = (game.session(0).players[&game.clients[0].id].clone(), game.feet(0));
    for (away, wanted) in [(None, place), (Some(50.0), place), (Some(70.0), Vec3::ZERO)] {
        away.inspect(|_| game.host.leave(game.clients[0].id));
        game.run(away.unwrap_or(0.0));
        game.clients.clear();
        game.join(0);
        game.run(0.5);
        assert_eq!(game.session(0).players.values().collect::<Vec<_>>(), [&name]);
        assert!(game.feet(0).xz().distance(wanted.xz()) < 2.6, "after {away:?} s it is at {}", game.feet(0));
    }
}

#[test]
fn guests_have_names_of_their_own_and_accounts_keep_theirs_on_one_line() {
    let mut host =
        Host::new(&world(FLAT), Limits { players: 1001, ..Limits::default() }, Box::new(StandardGame))
            .unwrap();
    let mut names: Vec<_> = (0..1000_u128)
        .map(|key| host.join(Identity::Guest(key.to_le_bytes()), "x", None).unwrap().name)
        .collect();
    assert!(
        names
            .iter()
            .all(|it| it.len() == 9 && u16::from_str_radix(it.strip_prefix("Anon-").unwrap(), 16).is_ok())
    );
    names.sort();
    names.dedup();
    assert_eq!(names.len(), 1000);
    let mut name_of = |name: &str| host.join(Identity::Account("a".into()), name, None).map(|it| it.name);
    assert_eq!(name_of(" [b]Zoë\n\u{202E}%s\0 李 "), Ok("[b]Zoë %s 李".into()));
    assert_eq!(name_of(&"é".repeat(99)), Ok("é".repeat(32)));
    assert_eq!(host.join(Identity::Account("b".into()), "B", None), Err(DisconnectReason::Full));
}

#[test]
fn a_clock_comes_to_the_hosts_time_of_day_and_never_goes_back() {
    const DAY: f64 = 86_400.0;
    for (lead, days) in
        [(-5.0 * DAY, 0.0), (-40.0, 0.0), (40.0, 0.0), (550.0, 0.0), (4000.0, 1.0), (2.2 * DAY, 3.0)]
    {
        let mut host = 6.0 * DAY;
        let mut local = host + lead;
        for _ in 0..60 * 25 {
            host += 0.5;
            let step = clock_step(local, host, 30.0, 1.0 / 60.0);
            assert!(step >= 0.0 && (lead.abs() > 600.0 || step <= 1.0), "{lead}: {step}");
            local += step;
        }
        assert!((local - host - days * DAY).abs() < 0.1, "{lead}: it ends {} ahead", local - host);
    }
}

#[test]
fn a_client_that_batches_its_inputs_is_not_corrected_and_is_seen_to_move_evenly() {
    let mut game = Game::new(world(FLAT), 2);
    game.clients[0].session.as_mut().unwrap().is_batching = true;
    game.clients[0].velocity = Vec2::X * 4.0;
    game.run(1.0);
    for _ in 0..60 {
        game.step();
        let speed = game.session(1).remotes()[&game.clients[0].id].velocity.x;
        assert!((speed - 4.0).abs() < 0.2 && game.clients[0].worst < 0.001, "{speed}");
    }
}
