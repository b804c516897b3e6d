//! One step's velocities for a whole rope, solved at once.
//!
//! Links and contacts each join two neighbours, so the system is block tridiagonal and takes linear time. Relaxing one link at a
//! time would need thousands of rounds to hold a load that is far heavier than the rope.

use glam::DVec3;

use super::block::Block;

/// It solves again while links go slack, contacts come or go, or tensions leap, up to this many times.
const MAX_PASSES: usize = 16;

/// After this many, a link or a contact that holds may not let go, or some would come and go for ever.
const FREE_PASSES: usize = 4;

/// How long a link takes to give up its stretch, in seconds.
const RELAXATION: f64 = 0.02;

/// A taut link resists turning by this many times its tension. At 1 a rope that snaps taut overshoots sideways.
const STEADYING: f64 = 3.0;

/// A link may turn so fast that it ends a step longer than the solver reckons. Past this share of its length, it is slowed.
const MAX_ERROR: f64 = 0.05;

/// In knots' masses. With much more, rounding would lose the knots themselves.
const MAX_BRAKE: f64 = 1e4;

#[derive(Clone, Copy)]
pub struct Knot {
    pub mass: Block,
    /// What it would have without the rope.
    pub free_velocity: DVec3,
}

#[derive(Clone, Copy)]
pub struct Link {
    pub way: DVec3,
    pub length: f64,
    pub rest: f64,
    /// How much too long it is.
    pub stretch: f64,
    /// How fast its rest length grows.
    pub growth: f64,
    pub stiffness: f64,
    /// The last step's, and then this one's.
    pub tension: f64,
    /// The most of that in any pass.
    pub peak: f64,
    pub is_slack: bool,
    /// What slows its turning, in kilograms.
    pub brake: f64,
}

#[derive(Clone, Copy)]
pub struct Contact {
    pub link: usize,
    pub share: f64,
    pub normal: DVec3,
    /// The least speed along the normal that keeps it out.
    pub least_speed: f64,
    /// The impulse for each metre a second of sliding.
    pub friction: f64,
    pub is_pressed: bool,
}

#[derive(Default)]
pub struct Solver {
    pub knots: Vec<Knot>,
    pub links: Vec<Link>,
    pub contacts: Vec<Contact>,
    /// How the rope turns as a whole, in radians a second. Steadying leaves that alone, or it would damp a swing.
    pub spin: DVec3,
    /// The result.
    pub velocities: Vec<DVec3>,
    diagonal: Vec<Block>,
    /// What each link holds its two knots together with.
    joints: Vec<Block>,
}

/// Solves one knot in terms of its neighbour, and leaves its block inverted.
#[inline(always)]
fn fold(velocities: &mut [DVec3], diagonal: &mut [Block], joint: Block, [knot, neighbour]: [usize; 2]) {
    let inverse = diagonal[knot].inverse();
    let velocity = inverse * velocities[knot];
    (diagonal[knot], velocities[knot]) = (inverse, velocity);
    diagonal[neighbour] -= inverse.between(joint);
    velocities[neighbour] += joint * velocity;
}

impl Contact {
    fn shortfall(&self, velocities: &[DVec3]) -> f64 {
        self.least_speed - self.normal.dot(velocities[self.link].lerp(velocities[self.link + 1], self.share))
    }
}

impl Solver {
    /// `mass` is one knot's.
    pub fn solve(&mut self, mass: f64, delta: f64) {
        for pass in 0..MAX_PASSES {
            self.assemble(delta);
            self.eliminate();
            if !self.revise(mass, pass < FREE_PASSES, delta) {
                return;
            }
        }
        // It has not settled, so it takes this step as a stiff chain, which can only lose energy.
        self.spin = DVec3::ZERO;
        for link in &mut self.links {
            (link.is_slack, link.stretch, link.brake) = (false, link.stretch.max(0.0), link.brake + mass);
        }
        self.assemble(delta);
        self.eliminate();
        self.keep_out();
    }

    fn assemble(&mut self, delta: f64) {
        let Self { knots, links, contacts, spin, velocities, diagonal, joints } = self;
        diagonal.resize(knots.len(), Block::uniform(0.0));
        velocities.resize(knots.len(), DVec3::ZERO);
        joints.resize(links.len(), Block::uniform(0.0));
        let horizon = delta + RELAXATION;
        // From the link before.
        let (mut held, mut pulled) = (Block::uniform(0.0), DVec3::ZERO);
        for (index, knot) in knots.iter().enumerate() {
            let (mut block, mut impulse) = (knot.mass, knot.mass * knot.free_velocity - pulled);
            block += held;
            if let Some(link) = links.get(index) {
                let stiffness = if link.is_slack { 0.0 } else { link.stiffness * delta };
                let steadying =
                    STEADYING * link.peak * delta * delta / link.length.max(link.rest) + link.brake;
                held = Block::directed(link.way, stiffness * horizon, steadying);
                pulled = link.way * (stiffness * (link.stretch - link.growth * horizon))
                    - spin.cross(link.way) * (link.length * steadying);
                block += held;
                impulse += pulled;
                joints[index] = held;
            }
            (diagonal[index], velocities[index]) = (block, impulse);
        }
        for contact in contacts.iter().filter(|contact| contact.is_pressed) {
            let hardness = 100.0 * links[contact.link].stiffness * delta * horizon;
            let wall = Block::directed(contact.normal, hardness, contact.friction);
            let mut bear = |index: usize, share: f64| {
                diagonal[index] += wall * (share * share);
                velocities[index] += contact.normal * (hardness * contact.least_speed * share);
            };
            bear(contact.link + 1, contact.share);
            if contact.share < 1.0 {
                bear(contact.link, 1.0 - contact.share);
                joints[contact.link] -= wall * (contact.share * (1.0 - contact.share));
            }
        }
    }

    /// Thomas's algorithm, in blocks. The impulses in `velocities` become velocities. Each block waits for the one before it, so it
    /// works in from both ends at once, which a processor overlaps.
    fn eliminate(&mut self) {
        let (last, middle) = (self.joints.len(), self.joints.len() / 2);
        let (velocities, diagonal) = (&mut self.velocities[..=last], &mut self.diagonal[..=last]);
        let joints = &self.joints[..];
        for step in 0..last - middle {
            if step < middle {
                fold(velocities, diagonal, joints[step], [step, step + 1]);
            }
            fold(velocities, diagonal, joints[last - step - 1], [last - step, last - step - 1]);
        }
        velocities[middle] = diagonal[middle].inverse() * velocities[middle];
        let (mut lower, mut upper) = (velocities[middle], velocities[middle]);
        for step in 0..last - middle {
            let (below, above) = (middle.wrapping_sub(step + 1), middle + step + 1);
            if step < middle {
                lower = velocities[below] + diagonal[below] * (joints[below] * lower);
                velocities[below] = lower;
            }
            upper = velocities[above] + diagonal[above] * (joints[above - 1] * upper);
            velocities[above] = upper;
        }
    }

    /// Says whether the result rests on anything that has proved untrue.
    fn revise(&mut self, mass: f64, may_release: bool, delta: f64) -> bool {
        let mut is_stale = false;
        for (link, ends) in self.links.iter_mut().zip(self.velocities.windows(2)) {
            let parting = link.way.dot(ends[1] - ends[0]) - link.growth;
            let tension = link.stiffness * (link.stretch + parting * (delta + RELAXATION));
            // The force that a knot's own inertia can meet in a step.
            let flutter = 0.1 * mass / (delta * delta) * link.rest;
            let reckoned = (link.length + (parting + link.growth) * delta).max(link.rest);
            let (moved, allowed) =
                (link.way * link.length + (ends[1] - ends[0]) * delta, MAX_ERROR * link.rest);
            if moved.length_squared() > (reckoned + allowed).powi(2) {
                let error = (moved.length() - reckoned) / allowed;
                let brake = ((link.brake + 0.5 * mass) * (1.0 + error).min(8.0)).min(MAX_BRAKE * mass);
                is_stale |= std::mem::replace(&mut link.brake, brake) != brake;
            }
            // A little compression is kept, and buckles it. More would make it a rod.
            let is_slack = if link.is_slack { tension < 0.0 } else { may_release && tension < -flutter };
            is_stale |= is_slack != link.is_slack || tension > 0.6 * STEADYING * link.peak + flutter;
            link.tension = if is_slack || link.is_slack { 0.0 } else { tension };
            (link.is_slack, link.peak) = (is_slack, link.peak.max(link.tension.abs()));
        }
        for contact in &mut self.contacts {
            let is_pressed = contact.shortfall(&self.velocities) > 0.0 || contact.is_pressed && !may_release;
            is_stale |= std::mem::replace(&mut contact.is_pressed, is_pressed) != is_pressed;
        }
        is_stale
    }

    fn keep_out(&mut self) {
        for contact in &self.contacts {
            let (share, push) =
                (contact.share, contact.normal * contact.shortfall(&self.velocities).max(0.0));
            let push = push / (share * share + (1.0 - share) * (1.0 - share));
            self.velocities[contact.link] += push * (1.0 - share);
            self.velocities[contact.link + 1] += push * share;
        }
    }
}
