program loop
  use gpucoll
  implicit none
  type particle
    real :: x, v
  end type
  type(particle), target :: p(3) = [particle(-1, 4), particle(2, -1), particle(-3, 2)]
  real, target :: energy = 0
  type(gpucoll_context) :: ctx

  call gpucoll_context_create(GPUCOLL_BACKEND_AUTO, 0, ctx)
  call gpucoll_for_each(ctx, size(p), 'x[i] += v[i] * dt; energy += v[i] * v[i] / 2;', &
                        [gpucoll_binding('x', gpucoll_array(p%x)), &
                         gpucoll_binding('v', gpucoll_array(p%v)), &
                         gpucoll_binding('dt', gpucoll_value(0.5)), &
                         gpucoll_binding('energy', gpucoll_array(energy))])
  print '(a, 3(1x, f0.1), a, f0.1)', 'x:', p%x, ', energy: ', energy
  call gpucoll_context_destroy(ctx)
end program
