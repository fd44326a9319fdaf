//! A launch: the name of a kernel, its arguments, and the grid of work-items to run it for.
//!
//! The grid counts work-items, as OpenCL's global size and HSA's grid size do, and not workgroups as CUDA's
//! does.

mod element;
mod file;
mod npy;

pub use element::Element;
pub use file::{Request, read_launch_file};

use crate::{Error, Printed, Texture};

/// The most work-items that a workgroup holds on any supported processor.
const MAX_WORKGROUP: u64 = 1024;

/// One argument of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arg {
    /// A pointer to a global buffer with these contents. A run leaves its results here.
    Buffer(Vec<u8>),
    /// A value, in memory order.
    Bytes(Vec<u8>),
    /// A pointer to this many bytes of LDS, placed after the kernel's own. As an extra last argument,
    /// it is the memory of HIP's `extern __shared__` arrays.
    Local(u32),
    /// HIP's texture or surface object, for these texels, row by row. A run leaves its results here.
    Texture(Vec<u8>, Texture),
}

/// One dispatch of one kernel.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Launch {
    /// The kernel's name.
    pub kernel: String,
    /// The kernel's explicit arguments, in order.
    pub args: Vec<Arg>,
    /// What the kernel printed. A run leaves its text here even if it ends in a fault, as a failed `assert` does.
    pub printed: Printed,
    grid: [u32; 3],
    workgroup: [u32; 3],
    dimensions: u8,
}

/// One workgroup of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workgroup {
    /// Its position in the grid.
    pub id: [u32; 3],
    /// Its size, which is smaller than the launch's at an edge that the grid does not fill.
    pub size: [u32; 3],
}

impl Launch {
    /// A launch of `grid` work-items in groups of `workgroup`, each in one to three dimensions.
    pub fn new(kernel: &str, grid: &[u32], workgroup: &[u32], args: Vec<Arg>) -> Result<Self, Error> {
        let dimensions = grid.len().max(workgroup.len()) as u8;
        let grid = extent("grid", grid)?;
        let workgroup = extent("workgroup", workgroup)?;
        let items = workgroup.iter().fold(1u64, |items, &size| items.saturating_mul(size.into()));
        if items > MAX_WORKGROUP {
            return Err(Error::Launch(format!(
                "a workgroup holds at most {MAX_WORKGROUP} work-items, not {items}"
            )));
        }
        Ok(Self { kernel: kernel.to_owned(), args, printed: Printed::default(), grid, workgroup, dimensions })
    }

    /// The number of work-items along each axis.
    pub fn grid(&self) -> [u32; 3] {
        self.grid
    }

    /// The size of a full workgroup along each axis.
    pub fn workgroup(&self) -> [u32; 3] {
        self.workgroup
    }

    /// The number of workgroups along each axis, a partial one included.
    pub fn workgroup_count(&self) -> [u32; 3] {
        std::array::from_fn(|axis| self.grid[axis].div_ceil(self.workgroup[axis]))
    }

    /// How many axes the launch was given with.
    pub fn dimensions(&self) -> u8 {
        self.dimensions
    }

    /// The contents of argument `index`, if that is a buffer or a texture.
    pub fn buffer(&self, index: usize) -> Option<&[u8]> {
        match self.args.get(index)? {
            Arg::Buffer(bytes) | Arg::Texture(bytes, _) => Some(bytes),
            _ => None,
        }
    }

    /// Every workgroup, with x varying fastest.
    #[doc(hidden)]
    pub fn workgroups(&self) -> impl Iterator<Item = Workgroup> + use<> {
        let grid = self.grid;
        let full = self.workgroup;
        let ids = move |axis: usize| 0..grid[axis].div_ceil(full[axis]);
        let all = ids(2).flat_map(move |z| ids(1).flat_map(move |y| ids(0).map(move |x| [x, y, z])));
        all.map(move |id| Workgroup {
            id,
            size: std::array::from_fn(|axis| full[axis].min(grid[axis] - id[axis] * full[axis])),
        })
    }
}

impl Workgroup {
    /// The number of work-items.
    pub fn items(&self) -> u32 {
        self.size.iter().product()
    }

    /// The id of the work-item at position `flat`. Waves are filled in this order.
    pub fn item_id(&self, flat: u32) -> [u32; 3] {
        let [x, y, _] = self.size;
        [flat % x, flat / x % y, flat / (x * y)]
    }
}

/// The sizes along all three axes, where those that are not given are 1.
fn extent(what: &str, given: &[u32]) -> Result<[u32; 3], Error> {
    if !(1..=3).contains(&given.len()) || given.contains(&0) {
        return Err(Error::Launch(format!("the {what} needs one to three sizes above zero, not {given:?}")));
    }
    Ok(std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(1)))
}
