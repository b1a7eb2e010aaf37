use gpucoll::{Array, Context};

fn main() -> gpucoll::Result {
    let ctx = Context::new()?;
    let mut x = Array::copy_of(&ctx, &[-1.0f32, 2.0, -3.0])?;
    let v = Array::copy_of(&ctx, &[4.0f32, -1.0, 2.0])?;
    let mut energy = 0.0f32;
    ctx.for_each(x.count(), "x[i] += v[i] * dt; energy += v[i] * v[i] / 2;")
        .input("v", &v)
        .value("dt", 0.5f32)
        .output("x", &mut x)
        .output("energy", &mut energy)
        .run()?;
    println!("x: {:?}, energy: {energy}", x.to_vec()?);
    Ok(())
}
