//! Selects loads, stores and samples of images.

use wavelift_ir::{ImageAccess, Value};
use wavelift_isa::{Dimension, Generation, ImageControl, Opcode};
use wavelift_mir::Bank;

use super::Selector;
use super::memory::Words;
use super::value::Val;

impl Selector<'_> {
    pub(super) fn image_access(&mut self, value: Value, opcode: Opcode, access: ImageAccess) -> Val {
        if !self.require_uniform(value) {
            return Val::NONE;
        }
        // Without a sampler, coordinates count texels. Before gfx12, which has an encoding for that, the bit must say so.
        let has_shared_encoding = self.target.generation() < Generation::Gfx12;
        let control = ImageControl {
            dmask: access.components as u8,
            dim: Dimension::ALL[access.shape as usize],
            unnormalised: if access.sampler.is_some() { access.is_unnormalised } else { has_shared_encoding },
            d16: false,
        };
        let cache = self.stated_cache_policy(opcode, access.policy);
        let address = self.tuple_in(Bank::Vector, access.coordinates);
        let descriptor = self.descriptor(access.descriptor);
        let (result, data_or_sampler) = match access.data {
            Some(data) => {
                self.before_plain_store(cache);
                (Words::new(), self.tuple_in(Bank::Vector, data))
            }
            None => {
                let sampler = access.sampler.map(|sampler| self.descriptor(sampler));
                (
                    self.fresh_tuple(Bank::Vector, control.data_words(opcode).into()),
                    sampler.unwrap_or_default(),
                )
            }
        };
        self.emit(opcode, &[&result], &[&address, &data_or_sampler, &descriptor]).mods.imm = control.pack();
        self.describe_stated_access(value, access.policy, cache);
        Val::of_tuple(&result)
    }
}
