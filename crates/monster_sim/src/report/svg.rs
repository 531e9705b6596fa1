//! Drawing with inline SVG.

use crate::text::round;

const WIDTH: f64 = 920.0;
/// Told apart with the common kinds of colour blindness too.
const COLOURS: [&str; 8] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#6b6b6b"];
pub(super) const MOST_LINES: usize = 2 * COLOURS.len();
const MOST_DOTS: usize = 60;

pub(super) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn label(x: f64, y: f64, anchor: &str, text: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{}</text>"#, escape(text))
}

fn picture(title: &str, width: f64, height: f64, body: &str) -> String {
    let size = format!(r#"width="{width}" height="{height}" viewBox="0 0 {width} {height}""#);
    format!("<div class=\"wide\"><svg role=\"img\" aria-label=\"{}\" {size}>\n{body}\n</svg></div>\n", escape(title))
}

pub(super) struct Line {
    pub name: String,
    pub dashed: bool,
    /// The line breaks at a point with no value.
    pub points: Vec<(f64, Option<f64>)>,
}

/// An axis whose ticks are round numbers.
struct Axis {
    least: f64,
    most: f64,
    tick: f64,
}

impl Axis {
    fn over(least: f64, most: f64, finest: f64) -> Self {
        let rough = ((most - least) / 10.0).max(finest);
        let power = 10f64.powf(rough.log10().floor());
        let tick = [1.0, 2.0, 5.0].map(|times| times * power).into_iter().find(|&tick| tick >= rough);
        let tick = tick.unwrap_or(10.0 * power);
        let least = (least / tick).floor() * tick;
        Self { least, most: ((most / tick - 1e-9).ceil() * tick).max(least + tick), tick }
    }

    fn share(&self, value: f64) -> f64 {
        (value - self.least) / (self.most - self.least)
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        (0..=((self.most - self.least) / self.tick).round() as u32)
            .map(|index| self.least + f64::from(index) * self.tick)
    }
}

/// A chart of the first [`MOST_LINES`] lines, with y from 0, and its legend. `finest` is the least distance between
/// ticks along x.
pub(super) fn line_chart(x_title: &str, finest: f64, y_title: &str, lines: &[Line]) -> String {
    let (left, right, top, bottom) = (64.0, WIDTH - 20.0, 30.0, 290.0);
    let shown = &lines[..lines.len().min(MOST_LINES)];
    let points = || shown.iter().flat_map(|line| &line.points);
    let [least, most] = [f64::min, f64::max].map(|pick| points().map(|point| point.0).reduce(pick).unwrap_or(0.0));
    let across = Axis::over(least, most, finest);
    let up = Axis::over(0.0, points().filter_map(|point| point.1).fold(0.0, f64::max), 0.1);
    let (x, y) = (|at| left + across.share(at) * (right - left), |at| bottom - up.share(at) * (bottom - top));

    let mut body = label(8.0, 14.0, "start", y_title) + &label((left + right) / 2.0, bottom + 40.0, "middle", x_title);
    for tick in up.ticks() {
        body += &format!(r#"<path class="rule" d="M{left} {:.1}H{right}"/>"#, y(tick));
        body += &label(left - 8.0, y(tick) + 4.0, "end", &round(tick, 3));
    }
    body.extend(across.ticks().map(|tick| label(x(tick), bottom + 20.0, "middle", &round(tick, 6))));
    let mut legend = String::new();
    for (line, colour) in shown.iter().zip(COLOURS.iter().cycle()) {
        let style = format!(r#"class="line{}" stroke="{colour}""#, if line.dashed { " dashed" } else { "" });
        let (name, mut path, mut pen) = (escape(&line.name), String::new(), 'M');
        for &(at, value) in &line.points {
            let pen = std::mem::replace(&mut pen, if value.is_some() { 'L' } else { 'M' });
            let Some(value) = value else { continue };
            path += &format!("{pen}{:.1} {:.1}", x(at), y(value));
            if line.points.len() <= MOST_DOTS {
                let tip = format!("<title>{name}: {} at {at}</title>", round(value, 1));
                body +=
                    &format!(r#"<circle cx="{:.1}" cy="{:.1}" r="3" fill="{colour}">{tip}</circle>"#, x(at), y(value));
            }
        }
        body += &format!("\n<path {style} d=\"{path}\"><title>{name}</title></path>");
        legend += &format!(r#"<li><svg width="26" height="10"><path {style} d="M0 5H26"/></svg> {name}</li>"#);
    }
    if lines.len() > shown.len() {
        legend += &format!("<li>and {} more, not drawn</li>", lines.len() - shown.len());
    }
    format!("{}<ul class=\"legend\">{legend}</ul>\n", picture(y_title, WIDTH, bottom + 48.0, &body))
}
