//! Serde for points as pairs of numbers, so that `glam` needs no feature.

pub(crate) mod one {
    use glam::Vec2;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(crate) fn serialize<S: Serializer>(point: &Vec2, to: S) -> Result<S::Ok, S::Error> {
        point.to_array().serialize(to)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec2, D::Error> {
        Deserialize::deserialize(from).map(Vec2::from_array)
    }
}

pub(crate) mod many {
    use glam::Vec2;
    use serde::{Deserialize, Deserializer, Serializer};

    pub(crate) fn serialize<S: Serializer>(points: &[Vec2], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(points.iter().map(Vec2::to_array))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Vec2>, D::Error> {
        Ok(Vec::deserialize(from)?.into_iter().map(Vec2::from_array).collect())
    }
}
