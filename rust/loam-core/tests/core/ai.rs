//! A brain never hangs in a state, and the ray budget starves nobody.

use glam::Vec3;
use loam_core::gameplay::ai::{Brain, BrainInput, RayBudget, SightSchedule, State, Style};
use proptest::prelude::*;

use crate::support::{RATES, seeded};

fn places() -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-40.0..40.0_f32).prop_map(Vec3::from)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn whatever_has_happened_a_brain_that_is_left_alone_is_idle_within_a_minute(
        events in prop::collection::vec((places(), prop::option::of(places()), 0..4, -30.0..30.0_f64), 1..30),
    ) {
        let (mut brain, style) = (Brain::default(), Style::default());
        let mut input = BrainInput { now: 1.0e6, position: Vec3::ZERO, forward: Vec3::NEG_Z, target: None, has_looked: true };
        for (position, target, surprise, step) in events {
            (input.position, input.target) = (position, target.map(|place| (1, place)));
            input.now += step;
            match surprise {
                0 => brain.hurt(50.0, target, input.now),
                1 => brain.notice_shot(position, position + Vec3::Y * 9.0, Vec3::NEG_Y * 20.0, 50.0),
                _ => {}
            }
            let command = brain.think(&input, &style).command.unwrap_or_default();
            prop_assert!(command.goal.point(position).into_iter().chain(command.face).all(Vec3::is_finite));
        }
        input.target = None;
        for _ in 0..60 {
            input.now += 1.0;
            input.position = brain.think(&input, &style).put_at.unwrap_or(input.position);
        }
        prop_assert_eq!(brain.state(), State::Idle);
    }

    #[test]
    fn the_budget_is_never_passed_and_every_eye_gets_its_share(count in 1..400_u64, rays in 1..80_u32, rate in 0..3_usize) {
        let mut budget = RayBudget::default();
        let mut eyes: Vec<_> = (0..count).map(|phase| (SightSchedule::new(phase), 0.0)).collect();
        let ticks = 10.0 * RATES[rate];
        for _ in 0..ticks as u32 {
            budget.begin_tick(rays, 1.0 / RATES[rate], 1.0);
            let mut cast = 0;
            for (eye, looks) in &mut eyes {
                if eye.is_due(&budget) && eye.claim_ray(&mut budget) {
                    eye.rest(&budget);
                    (cast, *looks) = (cast + 1, *looks + 1.0);
                }
            }
            prop_assert!(cast <= rays);
        }
        let share = (ticks * rays as f32 / count as f32).min(100.0);
        prop_assert!(eyes.iter().all(|&(_, looks)| looks >= (0.7 * share).floor() && looks <= 102.0), "{share}");
    }
}
