//! Drawn shapes, and the cells whose centres they hold.

use glam::{DAffine2, DVec2, IVec2};

#[derive(Clone, Debug)]
pub(super) enum Outline {
    Point,
    /// From the origin to this corner, as is the box of an ellipse.
    Rectangle(DVec2),
    Ellipse(DVec2),
    Polygon(Vec<DVec2>),
    /// It holds nothing.
    Line(Vec<DVec2>),
}

#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub outline: Outline,
    /// From the outline's own pixels to where it is drawn.
    pub place: DAffine2,
}

impl Shape {
    pub(super) fn moved(&self, by: DAffine2) -> Self {
        Self { outline: self.outline.clone(), place: by * self.place }
    }

    /// The lowest and the highest corner of the box that holds it.
    pub(super) fn bounds(&self) -> (DVec2, DVec2) {
        let corners = match &self.outline {
            Outline::Point => &[DVec2::ZERO][..],
            &(Outline::Rectangle(size) | Outline::Ellipse(size)) => {
                &[DVec2::ZERO, size.with_x(0.0), size.with_y(0.0), size]
            }
            Outline::Polygon(points) | Outline::Line(points) => points,
        };
        let points = corners.iter().map(|&corner| self.place.transform_point2(corner));
        points.fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(low, high), point| (low.min(point), high.max(point)))
    }

    /// The cells from `low` to before `high` whose centres it holds, and how much work it is to list them.
    pub(super) fn cells(&self, low: IVec2, high: IVec2) -> (u64, impl Iterator<Item = IVec2>) {
        let (from, to) = self.bounds();
        let (from, to) = ((from - 0.5).floor().as_ivec2().max(low), (to + 0.5).ceil().as_ivec2().min(high));
        let sides = match &self.outline {
            Outline::Point | Outline::Line(_) => 0,
            Outline::Rectangle(_) | Outline::Ellipse(_) => 1,
            Outline::Polygon(points) => points.len() as u64,
        };
        let to = if sides == 0 || from.cmpge(to).any() { from } else { to };
        let inverse = self.place.inverse();
        let holds = move |cell: &IVec2| self.outline.holds(inverse.transform_point2(cell.as_dvec2() + 0.5));
        let cells = (from.y..to.y).flat_map(move |y| (from.x..to.x).map(move |x| IVec2::new(x, y)));
        (u64::from((to - from).as_uvec2().element_product()) * sides, cells.filter(holds))
    }
}

impl Outline {
    fn holds(&self, point: DVec2) -> bool {
        // A centre that lies on an edge is inside on the left and at the top, whatever the rounding.
        let point = point + 1e-7;
        match self {
            Self::Point | Self::Line(_) => false,
            Self::Rectangle(size) => point.cmpge(DVec2::ZERO).all() && point.cmplt(*size).all(),
            Self::Ellipse(size) => (2.0 * point / size - 1.0).length_squared() <= 1.0,
            Self::Polygon(points) => {
                let sides = points.iter().zip(points.iter().cycle().skip(1));
                let is_crossed = |(a, b): &(&DVec2, &DVec2)| {
                    (a.y > point.y) != (b.y > point.y) && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
                };
                sides.filter(is_crossed).count() % 2 == 1
            }
        }
    }
}
