//! Drawn shapes, and the cells that they cover.

use glam::{DAffine2, DVec2, IVec2};

#[derive(Clone, Debug)]
pub(super) enum Outline {
    Point,
    /// From the origin to this corner, as is the box of an ellipse.
    Rectangle(DVec2),
    Ellipse(DVec2),
    /// A rectangle whose two shorter sides are half circles.
    Capsule(DVec2),
    Polygon(Vec<DVec2>),
    Line(Vec<DVec2>),
}

#[derive(Clone, Debug)]
pub(super) struct Figure {
    pub outline: Outline,
    /// From the outline's own pixels to where it is drawn.
    pub place: DAffine2,
}

impl Figure {
    pub(super) fn moved(&self, by: DAffine2) -> Self {
        Self { outline: self.outline.clone(), place: by * self.place }
    }

    /// Its points, or the corners of its box, where they are drawn.
    fn corners(&self) -> Vec<DVec2> {
        let corners = match &self.outline {
            Outline::Point => &[DVec2::ZERO][..],
            &(Outline::Rectangle(size) | Outline::Ellipse(size) | Outline::Capsule(size)) => {
                &[DVec2::ZERO, size.with_x(0.0), size, size.with_y(0.0)]
            }
            Outline::Polygon(points) | Outline::Line(points) => points,
        };
        corners.iter().map(|&corner| self.place.transform_point2(corner)).collect()
    }

    /// The lowest and the highest corner of the box that holds it.
    pub(super) fn bounds(&self) -> (DVec2, DVec2) {
        let nothing = (DVec2::INFINITY, DVec2::NEG_INFINITY);
        self.corners().into_iter().fold(nothing, |(low, high), point| (low.min(point), high.max(point)))
    }

    /// The most work that [`Self::cells`] can be.
    pub(super) fn work(&self, low: IVec2, high: IVec2) -> u64 {
        let (from, to) = self.span(low, high);
        let size = (to - from).as_uvec2();
        match &self.outline {
            Outline::Point => 0,
            Outline::Line(points) => u64::from(size.element_sum()) * points.len() as u64,
            Outline::Polygon(points) => u64::from(size.element_product()) * points.len() as u64,
            Outline::Rectangle(_) | Outline::Ellipse(_) | Outline::Capsule(_) => size.element_product().into(),
        }
    }

    /// Visits the cells whose centres it holds. A line, or a shape or an arm of one that would slip between centres, covers those that it passes
    /// through. Some may come twice, or lie just outside the part from `low` to before `high`.
    pub(super) fn cells(&self, low: IVec2, high: IVec2, mut visit: impl FnMut(IVec2)) {
        let ((from, to), inverse) = (self.span(low, high), self.place.inverse());
        let mut held = Vec::new();
        if !matches!(self.outline, Outline::Point | Outline::Line(_)) {
            for cell in (from.y..to.y).flat_map(|y| (from.x..to.x).map(move |x| IVec2::new(x, y))) {
                held.push(self.outline.holds(inverse.transform_point2(cell.as_dvec2() + 0.5)));
                if held.last() == Some(&true) {
                    visit(cell);
                }
            }
        }
        let is_held = |cell: IVec2| {
            cell.cmpge(from).all()
                && cell.cmplt(to).all()
                && held[((cell.y - from.y) * (to.x - from.x) + cell.x - from.x) as usize]
        };
        let is_apart = |&cell: &IVec2| (0..9).all(|near| !is_held(cell + IVec2::new(near % 3, near / 3) - 1));
        let (path, only_thin_parts) = match (held.contains(&true), self.spine()) {
            (false, _) => (self.rim(), false),
            (true, Some(spine)) => (spine.into(), false),
            (true, None) if matches!(self.outline, Outline::Polygon(_)) => (self.rim(), true),
            (true, None) => return,
        };
        // A fence along the far edges of the map is inside it, as is one along the near edges.
        let inside = |at: DVec2| DVec2::select((at - high.as_dvec2()).abs().cmplt(DVec2::splat(1e-6)), at - 1e-3, at);
        for ends in path.windows(2).filter(|ends| ends[0] != ends[1]) {
            let mut side = Vec::new();
            cross(inside(ends[0]), inside(ends[1]), from, to, &mut |cell| side.push(cell));
            if !only_thin_parts
                || side.iter().filter(|cell| cell.cmpge(low).all() && cell.cmplt(high).all()).any(is_apart)
            {
                side.into_iter().for_each(&mut visit);
            }
        }
    }

    /// The cells that it may cover. Those just outside the part count, so that a wall which only brushes that is not taken for thin.
    fn span(&self, low: IVec2, high: IVec2) -> (IVec2, IVec2) {
        let (from, to) = self.bounds();
        let from = (from - 0.5).floor().as_ivec2().clamp(low - 1, high + 1);
        (from, (to + 0.5).ceil().as_ivec2().min(high + 1).max(from))
    }

    /// Its line, or a way round just inside its edge.
    fn rim(&self) -> Vec<DVec2> {
        let corners = self.corners();
        if matches!(self.outline, Outline::Line(_)) {
            return corners;
        }
        let middle = corners.iter().sum::<DVec2>() / corners.len() as f64;
        corners.iter().chain(corners.first()).map(|corner| corner.move_towards(middle, 1e-3)).collect()
    }

    /// The middle line of a slanted fence that is thinner than a cell, and so holds only some of the centres along it.
    fn spine(&self) -> Option<[DVec2; 2]> {
        let &[a, b, c, d] = &self.corners()[..] else { return None };
        let [a, b, c, d] = if a.distance(b) <= b.distance(c) { [a, b, c, d] } else { [b, c, d, a] };
        let is_slanted = (c - b).abs().min_element() > 1e-6;
        (is_slanted && a.distance(b).max(c.distance(d)) < 1.0 && !matches!(self.outline, Outline::Line(_)))
            .then(|| [a.midpoint(b), c.midpoint(d)])
    }
}

/// Visits the cells from `low` to before `high` that a straight line passes through. One that lies on the edge between two
/// cells is in the right or the lower.
fn cross(a: DVec2, b: DVec2, low: IVec2, high: IVec2, visit: &mut impl FnMut(IVec2)) {
    let span = |a: f64, b: f64, low: i32, high: i32| {
        let first = (a.min(b) + 1e-6).floor() as i32;
        first.max(low)..((a.max(b) - 1e-6).floor() as i32).max(first).saturating_add(1).min(high)
    };
    for x in span(a.x, b.x, low.x, high.x) {
        let y_at = |x: f64| a.y + (b.y - a.y) * ((x - a.x) / (b.x - a.x)).clamp(0.0, 1.0);
        let (top, bottom) =
            if (a.x - b.x).abs() < 1e-6 { (a.y, b.y) } else { (y_at(x.into()), y_at(f64::from(x) + 1.0)) };
        span(top, bottom, low.y, high.y).for_each(|y| visit(IVec2::new(x, y)));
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
            Self::Capsule(size) => {
                let radius = size.min_element() / 2.0;
                point.distance(point.max(DVec2::splat(radius)).min(size - radius)) <= radius
            }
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
