! The twin of model.hpp: a model system, and each stage's error against direct sums on the host.
module model
  use, intrinsic :: iso_fortran_env, only: dp => real64
  implicit none
  integer, parameter :: band_count = 5, atom_count = 3, pair_count = 10
  real(dp), parameter :: pi = acos(-1d0), side = 10, volume = side**3

  type :: sphere
    real(dp), allocatable :: waves(:, :)  ! x, y, z and padding
    integer, allocatable :: indices(:)
  end type
  type :: system
    real(dp) :: atoms(4, atom_count), occupations(pair_count, atom_count)
    complex(dp), allocatable :: bands(:, :), potential(:), smooth_density(:), q(:, :)
  end type

  integer :: edge = 24
  type(sphere) :: band_sphere, density_sphere
  type(system) :: host

contains

  subroutine make_model()
    real(dp), allocatable :: noise(:, :, :)
    integer :: g, pair, count
    if (command_argument_count() > 0) call read_edge()
    band_sphere = sphere_of(edge/4d0)
    density_sphere = sphere_of(edge/2d0)
    call random_number(host%atoms)
    host%atoms = side*host%atoms
    call random_number(host%occupations)
    allocate (noise(size(band_sphere%indices), band_count, 2))
    call random_number(noise)
    host%bands = cmplx(noise(:, :, 1) - 0.5, noise(:, :, 2) - 0.5, dp)
    count = size(density_sphere%indices)
    host%potential = [(potential_at(density_sphere%waves(:, g)), g=1, count)]
    host%smooth_density = exp(-sum(density_sphere%waves**2, 1))/volume
    host%q = reshape([((augmentation(pair, density_sphere%waves(:, g)), g=1, count), pair=1, pair_count)], &
                     [count, pair_count])
  end subroutine

  subroutine read_edge()
    character(32) :: text
    integer :: status
    call get_command_argument(1, text)
    read (text, "(i32)", iostat=status) edge
    if (status /= 0 .or. edge < 4 .or. edge > 64) error stop "usage: planewave_fortran [POINTS_PER_EDGE], from 4 to 64"
  end subroutine

  ! Negative steps wrap around the grid.
  function steps_to(index) result(steps)
    integer, intent(in) :: index
    integer :: steps(4)
    steps = [modulo((index - 1)/edge**[0, 1, 2] + edge/2, edge) - edge/2, 0]
  end function

  type(sphere) function sphere_of(radius) result(made)
    real(dp), intent(in) :: radius
    integer :: i
    allocate (made%indices, source=pack([(i, i=1, edge**3)], [(sum(steps_to(i)**2) < radius**2, i=1, edge**3)]))
    made%waves = 2*pi/side*reshape([(steps_to(made%indices(i)), i=1, size(made%indices))], [4, size(made%indices)])
  end function

  function structure_factors(wave) result(factors)
    real(dp), intent(in) :: wave(4)
    complex(dp) :: factors(atom_count)
    factors = exp(cmplx(0, -matmul(wave, host%atoms), dp))
  end function

  ! A screened Coulomb well at each atom.
  complex(dp) function potential_at(wave)
    real(dp), intent(in) :: wave(4)
    potential_at = -4*pi/volume/(1 + sum(wave**2))*sum(structure_factors(wave))
  end function

  ! The product of two Gaussian projectors, of an s and three p.
  complex(dp) function augmentation(pair, wave)
    integer, intent(in) :: pair
    real(dp), intent(in) :: wave(4)
    integer, parameter :: first(*) = [1, 1, 2, 1, 2, 3, 1, 2, 3, 4], second(*) = [1, 2, 2, 3, 3, 3, 4, 4, 4, 4]
    complex(dp) :: angular(4)
    angular = [(1d0, 0d0), cmplx(0, -0.3d0*wave(:3), dp)]
    augmentation = angular(first(pair))*angular(second(pair))*exp(-0.03d0*sum(wave**2))/volume
  end function

  function placed_q(g)
    integer, intent(in) :: g
    complex(dp) :: placed_q(pair_count, atom_count)
    placed_q = spread(host%q(g, :), 2, atom_count)*spread(structure_factors(density_sphere%waves(:, g)), 1, pair_count)
  end function

  real(dp) function relative_error(found, expected)
    complex(dp), intent(in) :: found(:), expected(:)
    relative_error = norm2(abs(found - expected))/norm2(abs(expected))
  end function

  ! A product in real space is a convolution of the coefficients.
  real(dp) function potential_error(found)
    complex(dp), intent(in) :: found(:, :)
    integer :: i, g
    associate (waves => band_sphere%waves)
      potential_error = relative_error([transpose(found)], &
        [(matmul([(potential_at(waves(:, i) - waves(:, g)), g=1, size(found, 1))], host%bands), i=1, size(found, 1))])
    end associate
  end function

  real(dp) function overlap_error(found)
    complex(dp), intent(in) :: found(:, :)
    overlap_error = relative_error([found], [matmul(conjg(transpose(host%bands)), host%bands)])
  end function

  real(dp) function density_error(found)
    complex(dp), intent(in) :: found(:)
    integer :: g
    density_error = relative_error(found, host%smooth_density + [(sum(host%occupations*placed_q(g)), g=1, size(found))])
  end function

  real(dp) function d_error(found)
    real(dp), intent(in) :: found(:, :)
    complex(dp) :: expected(pair_count, atom_count)
    integer :: g
    expected = 0
    do g = 1, size(host%potential)
      expected = expected + volume*conjg(placed_q(g))*host%potential(g)
    end do
    d_error = relative_error([cmplx(found, 0, dp)], [expected])
  end function

end module
