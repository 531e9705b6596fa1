//! Cells with heights, from the triangles of a 3D level.

use std::{collections::VecDeque, ops::RangeInclusive};

use glam::{IVec2, Vec2, Vec3};
use monster_nav::{Cell, Grid};

/// How many cells the boxes round all triangles may hold together.
const MOST_WORK: u64 = 1 << 28;
/// How far round a cell, at most, the ground is looked at to tell a wall from the face of a cliff.
const WIDEST_MARGIN: i32 = 8;

/// A 3D level, and how to make cells of it. A corner's height is its z.
#[derive(Clone, Debug)]
pub struct Triangles {
    /// A cell is walkable if a triangle holds its middle.
    pub cell_size: f32,
    /// The most that the ground can rise from one cell to the next.
    pub step: f32,
    /// How far above the ground units see from.
    pub eye_height: f32,
    /// Only what lies between these heights counts.
    pub band: RangeInclusive<f32>,
    /// The ground.
    pub walkable: Vec<[Vec3; 3]>,
    /// The level's own meshes, which tell a wall from a pit.
    pub solids: Vec<[Vec3; 3]>,
}

/// A height for some of the cells of a map.
struct Layer {
    origin: Vec2,
    cell_size: f32,
    size: IVec2,
    heights: Vec<Option<f32>>,
}

impl Triangles {
    /// A grid with heights that lies where the triangles do, or why they make none.
    pub fn to_grid(&self) -> Result<Grid, String> {
        if let Some(corner) = self.walkable.iter().chain(&self.solids).flatten().find(|corner| !corner.is_finite()) {
            return Err(format!("a triangle has a corner at {corner}"));
        }
        if !(self.cell_size.is_normal() && self.cell_size > 0.0) {
            return Err(format!("the cell size must be a positive, finite number, not {}", self.cell_size));
        }
        if !(self.step >= 0.0 && self.eye_height >= 0.0) {
            return Err(format!("it cannot have a step of {} and an eye height of {}", self.step, self.eye_height));
        }
        let Self { walkable, solids, .. } = self;
        let (mut ground, mut tops) = (Layer::round(walkable, self.cell_size)?, Layer::round(walkable, self.cell_size)?);
        let work = walkable.iter().chain(solids).map(|triangle| ground.cells_round(triangle).0).sum::<u64>();
        if work > MOST_WORK {
            return Err(format!(
                "its triangles span {work} cells in all; the limit is {MOST_WORK}, so use larger cells"
            ));
        }
        walkable.iter().for_each(|triangle| ground.raise_under(triangle, &self.band));
        for triangle in solids {
            tops.raise_under(triangle, &self.band);
            tops.raise_along(triangle, &self.band);
        }
        if ground.heights.iter().all(Option::is_none) {
            return Err("no walkable triangle holds the middle of a cell".into());
        }

        let (nearest, margin) = (ground.spread(), ((self.eye_height / self.cell_size) as i32).clamp(1, WIDEST_MARGIN));
        let stands_up = |cell: IVec2, top: f32| {
            let mut round = (-margin..=margin).flat_map(|y| (-margin..=margin).map(move |x| cell + IVec2::new(x, y)));
            nearest.get(cell) < Some(top - self.step) && round.all(|near| ground.get(near) < Some(top - self.step))
        };
        let kind = |cell| match (ground.get(cell), tops.get(cell)) {
            (Some(_), _) => Cell::Free,
            (None, top) if solids.is_empty() || top.is_some_and(|top| stands_up(cell, top)) => Cell::Wall,
            (None, _) => Cell::Pit,
        };
        let grid = Grid::from_fn(ground.size.x as u32, ground.size.y as u32, kind);
        let grid = grid.and_then(|grid| grid.placed(ground.origin, self.cell_size)).map_err(|why| why.to_string())?;
        Ok(grid.with_heights(self.step, self.eye_height, |cell| nearest.get(cell).unwrap_or_default()))
    }
}

fn bounds<'a>(corners: impl IntoIterator<Item = &'a Vec3>) -> (Vec2, Vec2) {
    let places = corners.into_iter().map(|corner| corner.truncate());
    places.fold((Vec2::INFINITY, Vec2::NEG_INFINITY), |(low, high), place| (low.min(place), high.max(place)))
}

impl Layer {
    /// With no heights yet.
    fn round(triangles: &[[Vec3; 3]], cell_size: f32) -> Result<Self, String> {
        let (low, high) = bounds(triangles.iter().flatten());
        let origin = (low / cell_size).floor() * cell_size;
        let size = ((high - origin) / cell_size).ceil().max(Vec2::ONE);
        if triangles.is_empty() {
            Err("it has no walkable triangle".into())
        } else if !origin.is_finite() || size.max_element() > Grid::MAX_SIDE as f32 {
            Err(format!(
                "it is {} by {} cells; the limit is {} a side, so use larger cells",
                size.x,
                size.y,
                Grid::MAX_SIDE
            ))
        } else {
            Ok(Self { origin, cell_size, size: size.as_ivec2(), heights: vec![None; size.element_product() as usize] })
        }
    }

    fn index(&self, cell: IVec2) -> Option<usize> {
        (cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.size).all()).then(|| (cell.y * self.size.x + cell.x) as usize)
    }

    fn get(&self, cell: IVec2) -> Option<f32> {
        self.heights[self.index(cell)?]
    }

    fn raise(&mut self, cell: IVec2, height: f32) {
        if let Some(index) = self.index(cell) {
            self.heights[index] = Some(self.heights[index].map_or(height, |old| old.max(height)));
        }
    }

    fn cell_at(&self, point: Vec2) -> IVec2 {
        ((point - self.origin) / self.cell_size).floor().as_ivec2()
    }

    /// The cells of the box that holds a triangle, and how many those are.
    fn cells_round(&self, triangle: &[Vec3; 3]) -> (u64, impl Iterator<Item = IVec2> + use<>) {
        let (low, high) = bounds(triangle);
        let (low, high) =
            (self.cell_at(low).clamp(IVec2::ZERO, self.size), self.cell_at(high).clamp(IVec2::NEG_ONE, self.size - 1));
        let count = (high - low + 1).max(IVec2::ZERO).element_product() as u64;
        (count, (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec2::new(x, y))))
    }

    /// Raises the cells whose middles a triangle holds.
    fn raise_under(&mut self, triangle: &[Vec3; 3], band: &RangeInclusive<f32>) {
        let [a, b, c] = triangle.map(|corner| corner.as_dvec3());
        let area = (b - a).truncate().perp_dot((c - a).truncate());
        for cell in self.cells_round(triangle).1 {
            let at = self.origin.as_dvec2() + (cell.as_dvec2() + 0.5) * f64::from(self.cell_size);
            let shares =
                [(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).truncate().perp_dot(at - from.truncate()) / area);
            let height = (shares[0] * a.z + shares[1] * b.z + shares[2] * c.z) as f32;
            // A middle on the edge that two triangles share must not fall between them.
            if shares.iter().all(|&share| share >= -1e-6) && height.is_finite() && band.contains(&height) {
                self.raise(cell, height);
            }
        }
    }

    /// Raises the cells that its edges cross, since the face of a wall holds no cell's middle.
    fn raise_along(&mut self, triangle @ &[a, b, c]: &[Vec3; 3], band: &RangeInclusive<f32>) {
        let reaches_the_band = a.z.min(b.z).min(c.z) < *band.end();
        for cell in self.cells_round(triangle).1.filter(|_| reaches_the_band) {
            let at = self.origin + (cell.as_vec2() + 0.5) * self.cell_size;
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let line = (to - from).truncate();
                let nearest = from.lerp(to, ((at - from.truncate()).dot(line) / line.length_squared()).clamp(0.0, 1.0));
                if nearest.truncate().distance(at) <= 0.5 * self.cell_size && nearest.z >= *band.start() {
                    self.raise(cell, nearest.z.min(*band.end()));
                }
            }
        }
    }

    /// A copy in which every cell has the height of the nearest that has one.
    fn spread(&self) -> Self {
        let mut all = Self { heights: self.heights.clone(), ..*self };
        let cells = (0..self.size.y).flat_map(|y| (0..self.size.x).map(move |x| IVec2::new(x, y)));
        let mut queue: VecDeque<_> = cells.filter(|&cell| self.get(cell).is_some()).collect();
        while let Some(cell) = queue.pop_front() {
            for next in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|way| cell + way) {
                if let Some(index) = all.index(next).filter(|&index| all.heights[index].is_none()) {
                    all.heights[index] = all.get(cell);
                    queue.push_back(next);
                }
            }
        }
        all
    }
}
