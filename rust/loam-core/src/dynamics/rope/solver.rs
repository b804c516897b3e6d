//! One step's velocities for a whole rope, solved at once.
//!
//! Links and contacts each join two neighbours, so the system is block tridiagonal and takes linear time. Relaxing one link at a
//! time would need thousands of rounds to hold a load that is far heavier than the rope.

use glam::{DMat3, DVec3};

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
    pub mass: DMat3,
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
    diagonal: Vec<DMat3>,
    coupling: Vec<DMat3>,
}

fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

/// `along` in the direction `way`, and `across` in the other two.
fn block(way: DVec3, along: f64, across: f64) -> DMat3 {
    outer(way) * (along - across) + DMat3::from_diagonal(DVec3::splat(across))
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
        let Self { knots, links, contacts, spin, velocities, diagonal, coupling } = self;
        diagonal.clear();
        diagonal.extend(knots.iter().map(|knot| knot.mass));
        velocities.clear();
        velocities.extend(knots.iter().map(|knot| knot.mass * knot.free_velocity));
        coupling.clear();
        let horizon = delta + RELAXATION;
        for (index, link) in links.iter().enumerate() {
            let stiffness = if link.is_slack { 0.0 } else { link.stiffness * delta };
            let steadying = STEADYING * link.peak * delta * delta / link.length.max(link.rest) + link.brake;
            let joint = block(link.way, stiffness * horizon, steadying);
            let pull = link.way * stiffness * (link.stretch - link.growth * horizon)
                - spin.cross(link.way) * link.length * steadying;
            (diagonal[index], diagonal[index + 1]) = (diagonal[index] + joint, diagonal[index + 1] + joint);
            (velocities[index], velocities[index + 1]) =
                (velocities[index] + pull, velocities[index + 1] - pull);
            coupling.push(-joint);
        }
        for contact in contacts.iter().filter(|contact| contact.is_pressed) {
            let hardness = 100.0 * links[contact.link].stiffness * delta * horizon;
            let wall = block(contact.normal, hardness, contact.friction);
            for (index, share) in [(contact.link, 1.0 - contact.share), (contact.link + 1, contact.share)] {
                diagonal[index] += wall * (share * share);
                velocities[index] += contact.normal * (hardness * contact.least_speed * share);
            }
            coupling[contact.link] += wall * (contact.share * (1.0 - contact.share));
        }
    }

    /// Thomas's algorithm, in blocks. The impulses in `velocities` become velocities. Each block waits for the one before it, so it
    /// works in from both ends at once, which a processor overlaps.
    fn eliminate(&mut self) {
        let (last, middle) = (self.coupling.len(), self.coupling.len() / 2);
        for step in 0..last - middle {
            if step < middle {
                self.fold(step, step + 1);
            }
            self.fold(last - step, last - step - 1);
        }
        let Self { velocities, diagonal, coupling, .. } = self;
        velocities[middle] = diagonal[middle].inverse() * velocities[middle];
        for step in 0..last - middle {
            let (below, above) = (middle.wrapping_sub(step + 1), middle + step + 1);
            if step < middle {
                velocities[below] = velocities[below] - coupling[below] * velocities[below + 1];
            }
            velocities[above] = velocities[above] - coupling[above - 1] * velocities[above - 1];
        }
    }

    /// Solves one knot in terms of its neighbour.
    #[inline(always)]
    fn fold(&mut self, knot: usize, neighbour: usize) {
        let Self { velocities, diagonal, coupling, .. } = self;
        let (link, inverse) = (knot.min(neighbour), diagonal[knot].inverse());
        let joint = coupling[link];
        (velocities[knot], coupling[link]) = (inverse * velocities[knot], inverse * joint);
        diagonal[neighbour] -= joint * coupling[link];
        velocities[neighbour] = velocities[neighbour] - joint * velocities[knot];
    }

    /// Says whether the result rests on anything that has proved untrue.
    fn revise(&mut self, mass: f64, may_release: bool, delta: f64) -> bool {
        let mut is_stale = false;
        for (link, ends) in self.links.iter_mut().zip(self.velocities.windows(2)) {
            let parting = link.way.dot(ends[1] - ends[0]) - link.growth;
            let tension = link.stiffness * (link.stretch + parting * (delta + RELAXATION));
            // The force that a knot's own inertia can meet in a step.
            let flutter = 0.1 * mass * link.rest / (delta * delta);
            let reckoned = (link.length + (parting + link.growth) * delta).max(link.rest);
            let error = ((link.way * link.length + (ends[1] - ends[0]) * delta).length() - reckoned)
                / (MAX_ERROR * link.rest);
            if error > 1.0 {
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
