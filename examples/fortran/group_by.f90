program group_by
  use gpucoll
  implicit none
  integer, target :: customers(4) = [9001, 17, 9001, 420], amounts(4) = [5, 8, 7, 3]
  integer, target :: ids(4), totals(0:3) = 0 ! ids count from 0
  type(gpucoll_context) :: ctx
  type(gpucoll_hashset) :: set

  call gpucoll_context_create(GPUCOLL_BACKEND_AUTO, 0, ctx)
  call gpucoll_hashset_create(ctx, GPUCOLL_I32, 4, set)
  call gpucoll_hashset_insert_batch(set, gpucoll_array(customers), ids=gpucoll_array(ids))
  call gpucoll_scatter_reduce(ctx, gpucoll_array(amounts), gpucoll_array(ids), GPUCOLL_OP_ADD, &
                              gpucoll_array(totals))
  print '(2(a, i0))', 'customer ', customers(1), ' spent ', totals(ids(1))
  call gpucoll_hashset_destroy(set)
  call gpucoll_context_destroy(ctx)
end program
