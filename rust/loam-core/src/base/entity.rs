//! Entities are ids, and each kind of component has a store that maps them to its values.

use rustc_hash::FxHashMap;

/// Names one thing in a game. The host chooses it, and never uses it again for another. Godot's are instance ids.
pub type EntityId = u64;

/// Names one 3D world. Entities in different spaces never meet.
pub type SpaceId = u64;

/// One kind of component. Iteration follows the order of insertion, so it never depends on the ids or on removals.
#[derive(Clone)]
pub struct Store<T> {
    slots: Vec<Option<(EntityId, T)>>,
    indices: FxHashMap<EntityId, usize>,
}

impl<T> Default for Store<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), indices: FxHashMap::default() }
    }
}

impl<T> Store<T> {
    /// Puts the component last in the order, in place of any that the entity had.
    pub fn insert(&mut self, entity: EntityId, component: T) -> &mut T {
        self.remove(entity);
        self.indices.insert(entity, self.slots.len());
        self.slots.push(None);
        let slot = self.slots.last_mut().expect("a slot was just added");
        &mut slot.insert((entity, component)).1
    }

    pub fn remove(&mut self, entity: EntityId) -> Option<T> {
        let (_, component) = self.slots[self.indices.remove(&entity)?].take()?;
        if self.slots.len() > 2 * self.indices.len() {
            self.compact();
        }
        Some(component)
    }

    fn compact(&mut self) {
        self.slots.retain(Option::is_some);
        self.slots.shrink_to(2 * self.slots.len());
        self.indices = self.ids().zip(0..).collect();
    }

    pub fn get(&self, entity: EntityId) -> Option<&T> {
        Some(&self.slots[*self.indices.get(&entity)?].as_ref()?.1)
    }

    pub fn get_mut(&mut self, entity: EntityId) -> Option<&mut T> {
        Some(&mut self.slots[*self.indices.get(&entity)?].as_mut()?.1)
    }

    pub fn contains(&self, entity: EntityId) -> bool {
        self.indices.contains_key(&entity)
    }

    pub fn len(&self) -> usize {
        self.indices.len()
    }

    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    pub fn ids(&self) -> impl Iterator<Item = EntityId> {
        self.iter().map(|(entity, _)| entity)
    }

    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &T)> {
        self.slots.iter().flatten().map(|(entity, component)| (*entity, component))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (EntityId, &mut T)> {
        self.slots.iter_mut().flatten().map(|(entity, component)| (*entity, component))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.iter().map(|(_, component)| component)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.iter_mut().map(|(_, component)| component)
    }
}

impl<T: Default> Store<T> {
    pub fn get_or_default(&mut self, entity: EntityId) -> &mut T {
        match self.indices.get(&entity) {
            Some(&index) => &mut self.slots[index].as_mut().expect("an indexed slot is full").1,
            None => self.insert(entity, T::default()),
        }
    }

    /// Moves the entity's component to the end of the order.
    pub fn move_to_end(&mut self, entity: EntityId) -> &mut T {
        let component = self.remove(entity).unwrap_or_default();
        self.insert(entity, component)
    }
}
