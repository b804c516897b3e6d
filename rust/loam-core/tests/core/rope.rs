//! A rope with the shipped tuning, at 30, 60 and 120 ticks a second.

use glam::{Affine3A, Vec3};
use loam_core::collision::CollisionWorld;
use loam_core::dynamics::{Body, End, Rope, RopeSettings, RopeWorkspace, Tube};
use loam_core::geometry::Solid;
use proptest::prelude::*;

use crate::support::{RATES, add, add_box, floor, seeded};

const GRAVITY: Vec3 = Vec3::new(0.0, -9.8, 0.0);

struct Rig {
    world: CollisionWorld,
    rope: Rope,
    settings: RopeSettings,
    length: f32,
    start: End,
    end: Option<End>,
    delta: f32,
    /// The length to reel to, and how fast.
    reel: Option<[f32; 2]>,
    forces: [Vec3; 2],
}

fn pin(point: Vec3) -> End {
    End { point, body: None, owner: 0 }
}

fn weight(point: Vec3, mass: f32) -> End {
    End { body: Some(Body::point(point, Vec3::ZERO, mass, GRAVITY)), ..pin(point) }
}

impl Rig {
    fn new(rate: f32, length: f32, start: Vec3, end: Option<End>) -> Self {
        let (world, rope, settings, forces) = Default::default();
        Self {
            world,
            rope,
            settings,
            length,
            start: pin(start),
            end,
            delta: rate.recip(),
            reel: None,
            forces,
        }
    }

    fn tick(&mut self) {
        let Self { world, rope, settings, length, start, end, delta, .. } = self;
        rope.settle(world, settings, [*length; 2], start, end.as_ref());
        let next =
            self.reel.map_or(*length, |order| rope.reel(settings, *length, order, end.is_some(), *delta));
        let lengths = [std::mem::replace(length, next), next];
        let space = &mut RopeWorkspace::default();
        self.forces =
            rope.step((world, space), settings, lengths, [Some(start), end.as_ref()], (GRAVITY, *delta));
        if let Some(End { point, body: Some(body), .. }) = end {
            body.velocity += (GRAVITY + self.forces[1] * body.inverse_mass) * *delta;
            body.centre += body.velocity * *delta;
            *point = body.centre;
        }
    }

    fn run(&mut self, seconds: f32, mut each: impl FnMut(&Self)) {
        for _ in 0..(seconds / self.delta).round() as u32 {
            self.tick();
            each(self);
        }
    }

    fn points(&self) -> Vec<Vec3> {
        self.rope.points().collect()
    }

    fn stretch(&self) -> f32 {
        self.points().windows(2).map(|ends| ends[0].distance(ends[1])).sum::<f32>() / self.length - 1.0
    }

    fn load(&self) -> Body {
        self.end.unwrap().body.unwrap()
    }
}

#[test]
fn its_rated_load_stretches_it_less_than_two_percent() {
    for rate in RATES {
        for (length, rated_load) in [(1.0, 500.0), (4.0, 500.0), (40.0, 500.0), (4.0, 1.0), (10.0, 100_000.0)]
        {
            let mut rig = Rig::new(rate, length, Vec3::ZERO, Some(weight(Vec3::NEG_Y * length, rated_load)));
            rig.settings.rated_load = rated_load;
            rig.run(4.0, |rig| assert!(-rig.load().centre.y < 1.02 * length, "{rate} Hz, {length} m"));
            let weight = 9.8 * (rated_load + length * rig.settings.mass_per_meter);
            assert!(
                (rig.rope.tension() / weight - 1.0).abs() < 0.05,
                "{rate} Hz, {length} m: {}",
                rig.rope.tension()
            );
        }
    }
}

#[test]
fn its_rated_load_swings_from_level_within_two_percent_and_keeps_its_swing() {
    for rate in RATES {
        let mut rig = Rig::new(rate, 4.0, Vec3::ZERO, Some(weight(Vec3::X * 4.0, 500.0)));
        let (mut longest, mut far_side) = (0.0f32, f32::MIN);
        rig.run(3.0, |rig| {
            let at = rig.load().centre;
            (longest, far_side) =
                (longest.max(at.length()), if at.x < -1.0 { far_side.max(at.y) } else { far_side });
        });
        assert!(longest < 4.08, "{rate} Hz: {longest}");
        assert!((-1.0..0.0).contains(&far_side), "{rate} Hz: it rose to {far_side}");
    }
}

/// The height of a chain of this length that hangs from the origin to `end`.
fn catenary(length: f32, end: Vec3) -> impl Fn(f32) -> f32 {
    let (mut low, mut high) = (0.01f32, 1000.0);
    for _ in 0..60 {
        let a = low.midpoint(high);
        *(if 2.0 * a * (end.x / (2.0 * a)).sinh() > (length * length - end.y * end.y).sqrt() {
            &mut low
        } else {
            &mut high
        }) = a;
    }
    let bottom = end.x / 2.0 - low * (end.y / length).atanh();
    move |x| low * (((x - bottom) / low).cosh() - (bottom / low).cosh())
}

#[test]
fn at_rest_it_is_a_catenary() {
    for rate in RATES {
        for (length, end) in [(10.0, Vec3::X * 8.0), (10.0, Vec3::X * 9.8), (12.0, Vec3::new(6.0, 3.0, 0.0))]
        {
            let mut rig = Rig::new(rate, length, Vec3::ZERO, Some(pin(end)));
            rig.run(25.0, |_| {});
            let curve = catenary(length, end);
            for point in rig.points() {
                let slope = (curve(point.x + 0.01) - curve(point.x - 0.01)) / 0.02;
                let gap = ((point.y - curve(point.x)) / slope.hypot(1.0)).hypot(point.z);
                assert!(gap < 0.005, "{rate} Hz, {length} m: {point} is {gap} off");
            }
        }
    }
}

#[test]
fn it_falls_on_a_floor_and_lies_still() {
    for rate in RATES {
        let mut rig = Rig::new(rate, 8.0, Vec3::Y * 2.0, None);
        rig.world = floor();
        rig.run(8.0, |rig| assert!(rig.points().iter().all(|point| point.y > 0.0), "{rate} Hz"));
        let before = rig.points();
        rig.run(1.0, |_| {});
        let moved = rig.points().iter().zip(before).map(|(a, b)| a.distance(b)).fold(0.0, f32::max);
        assert!(moved < 0.01, "{rate} Hz: it moved {moved}");
        assert!(rig.stretch() < 0.01, "{rate} Hz: {}", rig.stretch());
    }
}

#[test]
fn it_bears_a_load_over_a_beam_that_is_thinner_than_its_segments() {
    let beams = [
        Solid::Box { half_extents: Vec3::new(0.05, 0.05, 5.0) },
        Solid::Box { half_extents: Vec3::new(0.4, 0.1, 5.0) },
    ];
    for (rate, beam) in RATES.into_iter().flat_map(|rate| beams.clone().map(|beam| (rate, beam))) {
        let mut rig =
            Rig::new(rate, 6.0, Vec3::new(-3.0, 0.3, 0.0), Some(weight(Vec3::new(3.0, 0.3, 0.0), 80.0)));
        add(&mut rig.world, Affine3A::IDENTITY, beam);
        rig.run(10.0, |rig| assert!(rig.load().centre.y > -3.1, "{rate} Hz: it cut through"));
        assert!(rig.stretch() < 0.02, "{rate} Hz: {}", rig.stretch());
    }
}

#[test]
fn a_fast_fall_does_not_take_it_through_a_thin_floor() {
    for rate in RATES {
        let mut rig = Rig::new(rate, 6.0, Vec3::Y * 3.0, Some(pin(Vec3::new(5.9, 3.0, 0.0))));
        add_box(&mut rig.world, [-20.0, -0.01, -20.0], [20.0, 0.0, 20.0]);
        rig.tick();
        rig.end = None;
        rig.rope.kick(std::iter::repeat(Vec3::NEG_Y * 40.0));
        rig.run(2.0, |rig| assert!(rig.points().iter().all(|point| point.y > 0.0), "{rate} Hz"));
    }
}

#[test]
fn it_reels_a_load_in_and_out_at_its_speed() {
    for rate in RATES {
        let mut rig = Rig::new(rate, 10.0, Vec3::ZERO, Some(weight(Vec3::NEG_Y * 10.0, 80.0)));
        for (goal, speed) in [(2.0, -3.0), (10.0, 3.0)] {
            rig.reel = Some([goal, 3.0]);
            rig.run(1.0, |_| {});
            rig.run(1.2, |rig| {
                assert!((rig.load().velocity.y + speed).abs() < 0.1, "{rate} Hz: {}", rig.load().velocity)
            });
            rig.run(3.0, |_| {});
            assert!((rig.load().centre.y + goal).abs() < 0.05, "{rate} Hz: {}", rig.load().centre);
        }
    }
}

#[test]
fn the_fastest_reel_over_a_kerb_neither_whips_nor_wrenches() {
    for (rate, mass) in
        RATES.into_iter().flat_map(|rate| [None, Some(5.0), Some(100.0)].map(|mass| (rate, mass)))
    {
        let far = Vec3::new(11.5, -2.0, 0.0);
        let mut rig = Rig::new(rate, 13.0, Vec3::Y * 1.3, Some(pin(far)));
        add_box(&mut rig.world, [-5.0, -20.0, -5.0], [4.0, 0.0, 5.0]);
        rig.run(1.0, |_| {});
        (rig.end, rig.reel) = (mass.map(|mass| weight(far, mass)), Some([4.5, 100.0]));
        rig.run(if mass.is_some() { 1.0 } else { 0.2 }, |rig| {
            let (force, limit) = (rig.forces[0].length(), if mass.is_some() { 25_000.0 } else { 300.0 });
            assert!(
                force < limit && rig.stretch() < 0.15,
                "{mass:?} kg, {rate} Hz: {force} N, {}",
                rig.stretch()
            );
        });
        assert!(
            rig.length < if mass.is_some() { 12.0 } else { 4.6 },
            "{mass:?} kg, {rate} Hz: {} m",
            rig.length
        );
    }
}

#[test]
fn an_untied_stub_never_throws_the_body_that_it_hangs_from() {
    for (rate, length) in RATES.into_iter().flat_map(|rate| [0.05, 0.12, 0.4, 2.0].map(|it| (rate, it))) {
        let mut rig = Rig::new(rate, length, Vec3::ZERO, None);
        for tick in 0..600 {
            let turn = (tick / 20) as f32;
            let velocity = Vec3::new((turn * 2.4).cos(), (turn * 1.3).sin(), (turn * 2.4).sin()) * 6.0;
            let point = rig.start.point + velocity * rig.delta;
            rig.start = End { body: Some(Body::point(point, velocity, 80.0, Vec3::ZERO)), ..pin(point) };
            rig.tick();
            let kick = rig.forces[0].length() * rig.delta / 80.0;
            assert!(kick < 0.3, "{length} m at {rate} Hz gave it {kick} m/s on tick {tick}");
        }
    }
}

#[test]
fn it_stalls_at_what_it_cannot_move() {
    for rate in RATES {
        let mut rig = Rig::new(rate, 5.0, Vec3::ZERO, Some(pin(Vec3::X * 5.0)));
        rig.reel = Some([1.0, 10.0]);
        rig.run(3.0, |_| {});
        assert!(rig.length > 4.9, "{rate} Hz: {}", rig.length);
    }
}

#[test]
fn a_saved_rope_goes_on_as_it_would_have() {
    let rig = || Rig::new(60.0, 6.0, Vec3::ZERO, Some(pin(Vec3::X * 4.0)));
    let (mut first, mut second) = (rig(), rig());
    first.run(0.8, |_| {});
    second.rope.restore(&serde_json::from_str(&serde_json::to_string(&first.rope.save()).unwrap()).unwrap());
    first.run(1.0, |_| {});
    second.run(1.0, |_| {});
    assert!(first.points().iter().zip(second.points()).all(|(a, b)| a.distance(b) < 0.02));
}

#[test]
fn its_tube_is_round_and_faces_outward() {
    let (mut mesh, mut numbers) = (Tube::layout(3, 1.0), vec![0.0_f32; Tube::size(3) / 4]);
    Tube::default().write(&[Vec3::ZERO, Vec3::X, Vec3::X * 2.0], 0.1, bytemuck::cast_slice_mut(&mut numbers));
    mesh.positions
        .iter_mut()
        .zip(numbers.chunks(3))
        .for_each(|(position, it)| *position = Vec3::from_slice(it));
    assert!(
        mesh.positions
            .iter()
            .map(|at| at.with_x(0.0).length())
            .all(|radius| radius < 1e-6 || (radius - 0.1).abs() < 1e-5)
    );
    // Godot's front faces wind clockwise.
    let volume: f32 = mesh.triangles().map(|[a, b, c]| a.dot(c.cross(b)) / 6.0).sum();
    assert!((0.05..0.065).contains(&volume), "{volume}");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn no_setting_gives_a_load_energy(
        rate in proptest::sample::select(&RATES[..]),
        logs in [0.0f32..5.0, -2.0f32..1.69, -1.3f32..0.69, -1.0f32..1.3, -4.0f32..0.0],
        at in [-1.0f32..1.0, -1.0f32..1.0, -1.0f32..1.0],
    ) {
        let [rated_load, mass_per_meter, segment_length, length, share] = logs.map(|log| 10f32.powf(log));
        let (start, mass) = (Vec3::from(at).clamp_length_max(1.0) * length, (rated_load * share).max(0.01));
        prop_assume!(mass_per_meter * length < rated_load);
        let mut rig = Rig::new(rate, length, Vec3::ZERO, Some(weight(start, mass)));
        rig.settings = RopeSettings { rated_load, mass_per_meter, segment_length, ..rig.settings };
        // The rope's own fall can be whipped into a light load, so it is the two together that may not gain.
        let budget = (mass + mass_per_meter * length) * 9.8 * 2.0 * length;
        let (mut most, mut farthest) = (0.0f32, 0.0f32);
        rig.run(4.0, |rig| {
            most = most.max(mass * rig.load().velocity.length_squared() / 2.0);
            farthest = farthest.max(rig.load().centre.length());
        });
        prop_assert!(most < budget * 1.1, "{most} J of {budget}");
        prop_assert!(farthest < 1.3 * length + 0.1, "{farthest} m of {length}");
    }
}
