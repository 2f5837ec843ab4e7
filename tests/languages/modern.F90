#define SCALE 2
module shapes
  use, intrinsic :: iso_fortran_env, only: dp => real64, output_unit
  implicit none
  private
  public :: shape, circle, operator(+), total, dp

  type, abstract :: shape
  contains
    procedure(measure), deferred :: area
  end type shape

  type, extends(shape) :: circle
    real(dp) :: radius = 1.0_dp
    integer, allocatable :: tags(:)
  contains
    procedure :: area => circle_area
  end type circle

  abstract interface
    pure function measure(self) result(a)
      import :: shape, dp
      class(shape), intent(in) :: self
      real(dp) :: a
    end function measure
  end interface

  interface operator(+)
    module procedure joined
  end interface operator(+)

  enum, bind(c)
    enumerator :: red = 1, green
  end enum
contains
  pure function circle_area(self) result(a)
    class(circle), intent(in) :: self
    real(dp) :: a
    a = 3 * self%radius**2
  end function circle_area

  type(circle) function joined(a, b)
    type(circle), intent(in) :: a, b
    joined = circle(radius=a%radius + b%radius)
  end function

  recursive real(dp) function total(x, n) result(s)
    real(dp), dimension(*), intent(in) :: x
    integer, value :: n
    s = 0; if (n > 0) s = x(n) + total(x, n - 1)
  end function total
end module shapes

program modern
  use shapes
  implicit none
  class(shape), allocatable :: s
  real(dp) :: v(4) = (/ 1._dp, 2.e0_dp, -3d0, .4d1 /), w(2, 2)
  character(len=:), allocatable :: text
  complex :: z = (1.0, -1.0)
  integer :: i, j, status

  text = "two &
         &lines" // ' ! no comment'
  allocate (s, source=circle(2.0_dp) + circle(), stat=status)
  w = reshape([real(dp) :: (i, i = 1, 4)], [2, 2])
  outer: do i = 1, 4, 1
    do concurrent (j = 1:2)
      w(j, :) = w(j, :) * SCALE
    end do
    select case (i)
    case (:1, 3)
      cycle outer
    case default
      if (.not. v(i) > 0 .or. &  ! a remark
          & i == 4) exit outer
    end select
  end do outer
  where (v < 0)
    v = -v
  elsewhere
    v(1:4:1) = v + iand(i, int(z'f'))
  end where
  forall (i = 1:2) w(i, i) = 0
  !$omp parallel do private(j) &
  !$omp& shared(w)
  do i = 1, 2
    w(i, 1) = i
  enddo
  !$omp end parallel do
#ifdef NEVER
  print *, 'never'
#endif
  select type (c => s)
  type is (circle)
    associate (r => c%radius)
      write (*, '(a, f6.1)') text, r
    end associate
  class default
    error stop 1
  end select
  block
    integer :: k
    k = 6
    do while (k < 42)
      k = k + 6
    end do
    print *, 'marker', k, total(v, 4), real(z), (w(i, 1), i = 1, 2)
  end block
end program modern
