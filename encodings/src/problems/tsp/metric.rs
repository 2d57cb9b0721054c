//! The distance functions of TSPLIB (Reinelt, 1995), each with its own rounding, and the great-circle distance.

/// A function from two points to an integer distance. A planar point has 0 as its third coordinate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// `EUC_2D` and `EUC_3D`: the Euclidean distance, rounded to the nearest integer.
    Euclidean,
    /// `CEIL_2D`: the Euclidean distance, rounded up.
    Ceiling,
    /// `MAN_2D` and `MAN_3D`: the sum of the coordinate differences.
    Manhattan,
    /// `MAX_2D` and `MAX_3D`: the largest coordinate difference.
    Maximum,
    /// `ATT`: the Euclidean distance divided by √10, rounded up.
    Att,
    /// `GEO`: kilometers on a sphere, from latitude and longitude written as degrees.minutes.
    Geographic,
    /// `XRAY1` and `XRAY2`: the time of the slowest of a diffractometer's three motors. The first angle is modulo 360.
    Xray {
        /// Whether the motors have the different speeds of `XRAY2`.
        has_motor_speeds: bool,
    },
    /// Millimeters on a sphere of the Earth's mean radius, from longitude and latitude in decimal degrees.
    GreatCircle,
}

impl Metric {
    /// The number of decimal places of a [`Metric::GreatCircle`] distance in kilometers.
    pub const GREAT_CIRCLE_SCALE: u32 = 6;

    /// The distance between two points.
    #[inline]
    pub fn distance(self, a: [f64; 3], b: [f64; 3]) -> i64 {
        let [x, y, z] = [0, 1, 2].map(|axis| (a[axis] - b[axis]).abs());
        let round = |length: f64| (length + 0.5) as i64;
        let ceil = |length: f64| length as i64 + i64::from(((length as i64) as f64) < length);
        match self {
            Self::Euclidean => round((x * x + y * y + z * z).sqrt()),
            Self::Ceiling => ceil((x * x + y * y).sqrt()),
            Self::Manhattan => round(x + y + z),
            Self::Maximum => round(x.max(y).max(z)),
            Self::Att => ceil(((x * x + y * y) / 10.0).sqrt()),
            Self::Geographic => compute_geo_distance(a, b),
            Self::Xray { has_motor_speeds } => {
                let speeds = if has_motor_speeds { [1.25, 1.5, 1.15] } else { [1.0; 3] };
                round(100.0 * (x.min((x - 360.0).abs()) / speeds[0]).max(y / speeds[1]).max(z / speeds[2]))
            }
            Self::GreatCircle => round(compute_haversine_distance(a, b)),
        }
    }
}

/// TSPLIB's `GEO`, with the variable names of its specification.
fn compute_geo_distance(a: [f64; 3], b: [f64; 3]) -> i64 {
    #[expect(clippy::approx_constant, reason = "the published optima depend on this value")]
    const PI: f64 = 3.141592;
    const EARTH_RADIUS_KM: f64 = 6378.388;
    let to_radians = |angle: f64| PI * (angle.trunc() + 5.0 * angle.fract() / 3.0) / 180.0;
    let ([latitude_a, longitude_a, _], [latitude_b, longitude_b, _]) = (a.map(to_radians), b.map(to_radians));
    let q1 = (longitude_a - longitude_b).abs().cos();
    let (q2, q3) = ((latitude_a - latitude_b).abs().cos(), (latitude_a + latitude_b).cos());
    let cosine = 0.5 * ((1.0 + q1) * q2 - (1.0 - q1) * q3);
    (EARTH_RADIUS_KM * cosine.clamp(-1.0, 1.0).acos() + 1.0) as i64
}

/// The haversine formula, which stays accurate for nearby points. It is exactly symmetric in `a` and `b`.
fn compute_haversine_distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    /// The IUGG mean radius.
    const EARTH_RADIUS_MM: f64 = 6_371_008_800.0;
    let haversine = |axis: usize| ((a[axis] - b[axis]).abs().to_radians() / 2.0).sin().powi(2);
    let sum = haversine(1) + (a[1].to_radians().cos() * b[1].to_radians().cos()) * haversine(0);
    2.0 * EARTH_RADIUS_MM * sum.clamp(0.0, 1.0).sqrt().asin()
}
