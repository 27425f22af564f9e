// From blocks to the tasks' polynomials, and from the tasks' moments back to blocks, forces and the virial.
// Launch: a work-item for every `per_item` tasks, in groups of any size.
// Data:   the tasks are order[first] to order[first + count - 1], and each has `stride` elements of `terms`.
//         `scratch` has room for each item's polynomials, interleaved.
// Its loops are short, and unrolling them would only cost compile time.

// The tables of a list. Kernels take them untyped, which saves the runtime a compile to learn the types.
#define LIST_PARAMETERS                                                                                           \
  global const void *levels, global const void *spheres, global const void *pairs, global const void *primitives, \
      global const void *cartesians, global const void *shares, global const double *conversions,                 \
      global const int *order, global const void *products, int product_count, int frame, int first, int count,   \
      int per_item
#define EACH_TASK(i) for (int i = get_global_id(0) * per_item, end = min(i + per_item, count); i < end; ++i)

typedef struct {
  Pair pair;
  Primitive a, b;
  double overlap;  // the factor between the two Gaussians' product and a Gaussian
  double weight;   // a block of two atoms stands for its transpose too
  global const Cartesian* cartesians;
  global const Share* shares;
  global const Product* products;
  int product_count;
  global const double* conversion;
  bool is_skew;
} Task;

#define TASK(i)                                                                                              \
  task_of(order[first + (i)], levels, spheres, pairs, primitives, cartesians, shares, conversions, products, \
          product_count, frame)

INLINE Task task_of(int index, global const Level* levels, global const Sphere* spheres, global const Pair* pairs,
                    global const Primitive* primitives, global const Cartesian* cartesians, global const Share* shares,
                    global const double* conversions, global const Product* products, int product_count, int frame) {
  const Pair pair = pairs[index];
  const Primitive a = primitives[pair.primitive[0]], b = primitives[pair.primitive[1]];
  global const Level* level = levels + spheres[index].level;
  double distance_squared = 0;
  UNROLLED(i, 3) distance_squared += pair.separation[i] * pair.separation[i];
  const double overlap = exp(-a.exponent * b.exponent / (a.exponent + b.exponent) * distance_squared);
  return (Task){pair,          a,      b,        overlap,       pair.atom[0] == pair.atom[1] ? 1 : 2,
                cartesians,    shares, products, product_count, conversions + level->first_conversion[frame],
                level->is_skew};
}

// Polynomials in r - A, where A is the first atom.

typedef local double* Polynomial;
#define AT(polynomial, term) (polynomial)[(term) * (int)get_local_size(0)]

INLINE int3 unit(int axis) { return (int3)(axis == 0, axis == 1, axis == 2); }
INLINE int along(int3 power, int axis) { return axis == 0 ? power.x : axis == 1 ? power.y : power.z; }
INLINE int term_of(int3 power) {
  const uint3 p = as_uint3(power);
  return TERM(p.x, p.y, p.z);
}

// The power of the next term.
INLINE int3 next_power(int3 p) {
  if (p.y > 0) return (int3)(p.x, p.y - 1, p.z + 1);
  return p.x > 0 ? (int3)(p.x - 1, p.z + 1, 0) : (int3)(p.z + 1, 0, 0);
}

constant double reciprocals[] = {1., 1. / 2, 1. / 3, 1. / 4, 1. / 5, 1. / 6, 1. / 7, 1. / 8, 1. / 9, 1. / 10, 1. / 11};

// Expands the product of the powers a, about the first atom, and b, about the second. Adds `amount` of it to the
// polynomial if `adds`, and else returns its integral, given the moments.
INLINE double expand(const Task* task, int3 a, int3 b, double amount, Polynomial polynomial, bool adds) {
  const double* shift = task->pair.separation;
  double integral = 0, x = amount;
  ROLLED(int i = b.x; i >= 0; x *= -shift[0] * i * reciprocals[b.x - i], --i) {
    double xy = x;
    ROLLED(int j = b.y; j >= 0; xy *= -shift[1] * j * reciprocals[b.y - j], --j) {
      double xyz = xy;
      ROLLED(int k = b.z; k >= 0; xyz *= -shift[2] * k * reciprocals[b.z - k], --k) {
        local double* term = &AT(polynomial, term_of(a + (int3)(i, j, k)));
        if (adds) {
          *term += xyz;
        } else {
          integral += xyz * *term;
        }
      }
    }
  }
  return integral;
}

INLINE void add_product(const Task* task, int3 a, int3 b, double amount, Polynomial sum) {
  expand(task, a, b, amount, sum, true);
}

INLINE double integral_of(const Task* task, int3 a, int3 b, Polynomial moments) {
  return expand(task, a, b, 1, moments, false);
}

INLINE void clear(Polynomial polynomial, int degree) {
  ROLLED(int term = 0; term < TERMS_UP_TO(degree); ++term) AT(polynomial, term) = 0;
}

// Between powers of Cartesian lengths and of the frame's units, degree by degree: polynomials one way, and moments the
// other.
INLINE void convert_terms(const Task* task, int degree, Polynomial cartesian, global double* gridded, bool to_grid) {
  global const double* matrix = task->conversion;
  ROLLED(int n = 0, first = 0; n <= degree; ++n) {
    const int size = TERMS_OF(n);
    ROLLED(int to = 0; to < size; ++to) {
      double sum = 0;
      ROLLED(int from = task->is_skew ? 0 : to; from < (task->is_skew ? size : to + 1); ++from) {
        sum += to_grid ? matrix[to * size + from] * AT(cartesian, first + from)
                       : matrix[from * size + to] * gridded[first + from];
      }
      if (to_grid) {
        gridded[first + to] = task->overlap * sum;
      } else {
        AT(cartesian, first + to) = task->overlap * sum;
      }
    }
    first += size;
    matrix += size * size;
  }
}

// Pairs of Cartesian functions

#define EACH_CARTESIAN(c, task, primitive)                                                   \
  ROLLED(global const Cartesian* c = (task)->cartesians + (task)->primitive.first_cartesian; \
         c < (task)->cartesians + (task)->primitive.end_cartesian; ++c)
#define EACH_SHARE(s, task, cartesian)                                      \
  ROLLED(global const Share* s = (task)->shares + (cartesian)->first_share; \
         s < (task)->shares + (cartesian)->end_share; ++s)

INLINE long element_of(const Task* task, global const Share* of_a, global const Share* of_b) {
  return task->pair.block + of_a->function * task->pair.stride[0] + of_b->function * task->pair.stride[1];
}

INLINE double decontract(const Task* task, global const Cartesian* a, global const Cartesian* b,
                         global const double* blocks) {
  double sum = 0;
  EACH_SHARE(of_a, task, a) {
    EACH_SHARE(of_b, task, b) sum += of_a->coefficient * of_b->coefficient * blocks[element_of(task, of_a, of_b)];
  }
  return task->weight * sum;
}

INLINE void contract(const Task* task, global const Cartesian* a, global const Cartesian* b, double integral,
                     global double* blocks) {
  EACH_SHARE(of_a, task, a) {
    EACH_SHARE(of_b, task, b) {
      add_to_sum(blocks, element_of(task, of_a, of_b), of_a->coefficient * of_b->coefficient * integral);
    }
  }
}

typedef struct {
  int3 a, b;
  double weight;  // if 0, the powers may be negative
} Powers;

INLINE int3 changed(global const Cartesian* cartesian, double exponent, global const Change* changes, double* weight) {
  int3 power = (int3)(cartesian->power[0], cartesian->power[1], cartesian->power[2]);
  ROLLED(int i = 0; i < 2 && changes[i].kind != CHANGE_NONE; ++i) {
    const int kind = changes[i].kind, axis = changes[i].axis;
    *weight *= kind == CHANGE_LOWER ? along(power, axis) : kind == CHANGE_STEEPEN ? -2 * exponent : 1;
    power += kind == CHANGE_LOWER ? -unit(axis) : unit(axis);
  }
  return power;
}

INLINE Powers powers_of(const Task* task, int index, global const Cartesian* a, global const Cartesian* b) {
  global const Product* product = task->products + index;
  double weight = product->weight;
  const int3 of_a = changed(a, task->a.exponent, product->changes[task->pair.is_swapped], &weight);
  const int3 of_b = changed(b, task->b.exponent, product->changes[!task->pair.is_swapped], &weight);
  return (Powers){of_a, of_b, weight};
}

// The polynomials have `degree`, and are padded with zeros.
kernel MANY_REGISTERS void grid_decontract(LIST_PARAMETERS, int degree, int stride, global const double* blocks,
                                           global double* terms, local double* scratch) {
  const Polynomial density = scratch + get_local_id(0);
  EACH_TASK(i) {
    const Task task = TASK(i);
    clear(density, degree);
    EACH_CARTESIAN(a, &task, a)
      EACH_CARTESIAN(b, &task, b) {
        const double amount = decontract(&task, a, b, blocks);
        ROLLED(int product = 0; product < product_count; ++product) {
          const Powers powers = powers_of(&task, product, a, b);
          if (powers.weight != 0) add_product(&task, powers.a, powers.b, amount * powers.weight, density);
        }
      }
    global double* own = terms + (long)i * stride;
    convert_terms(&task, degree, density, own, true);
    ROLLED(int term = TERMS_UP_TO(degree); term < stride; ++term) own[term] = 0;
  }
}

// Forces and the virial. With s = r - A, a task's density is a polynomial times exp(-a s^2 - b (s - separation)^2).
// Nearly all that they need follows from that polynomial, term by term. The exception is how it changes as the second
// atom moves, whose integral the caller has summed in `second_lowered`.

INLINE void add_forces(const Task* task, int degree, Polynomial density, Polynomial moments,
                       const double* second_lowered, bool with_virial, global double* by_atom) {
  const double* shift = task->pair.separation;
  const double a = task->a.exponent, b = task->b.exponent;
  double whole = 0, raised[3] = {0}, lowered[3] = {0}, strain[3][3] = {{0}};
  int3 power = 0;
  ROLLED(int term = 0; term < TERMS_UP_TO(degree); ++term, power = next_power(power)) {
    const double amount = AT(density, term);
    whole += amount * AT(moments, term);
    UNROLLED(j, 3) {
      const int n = along(power, j);
      const int3 up = power + unit(j), down = n > 0 ? power - unit(j) : power;
      raised[j] += amount * AT(moments, term_of(up));
      lowered[j] += amount * n * AT(moments, term_of(down));
      if (!with_virial) continue;
      UNROLLED(i, 3) {
        strain[i][j] +=
            amount * (n * AT(moments, term_of(down + unit(i))) - 2 * (a + b) * AT(moments, term_of(up + unit(i))));
      }
    }
  }
  const long first = 12L * task->pair.atom[0], second = 12L * task->pair.atom[1];
  UNROLLED(j, 3) {
    const double on_second = 2 * b * (raised[j] - shift[j] * whole) - second_lowered[j];
    add_to_sum(by_atom, first + j, 2 * a * raised[j] + second_lowered[j] - lowered[j]);
    add_to_sum(by_atom, second + j, on_second);
    if (!with_virial) continue;
    UNROLLED(i, 3) {
      add_to_sum(by_atom, first + 3 + 3 * i + j, -strain[i][j] - 2 * b * shift[j] * raised[i] - shift[i] * on_second);
    }
  }
}

// The moments have `degree` plus `derivatives`, which is 1 for forces and 2 for the virial too. Only those need
// `blocks` and `by_atom`, which has a force and a part of the virial for each atom, so that the atomic adds are spread
// out.
kernel MANY_REGISTERS void grid_contract(LIST_PARAMETERS, int degree, int stride, int derivatives, global double* terms,
                                         global const double* blocks, global double* integrals, global double* by_atom,
                                         local double* scratch) {
  const Polynomial moments = scratch + get_local_id(0);
  const Polynomial density = &AT(moments, TERMS_UP_TO(degree + derivatives));
  EACH_TASK(i) {
    const Task task = TASK(i);
    double second_lowered[3] = {0};
    convert_terms(&task, degree + derivatives, moments, terms + (long)i * stride, false);
    if (derivatives > 0) clear(density, degree);
    EACH_CARTESIAN(a, &task, a)
      EACH_CARTESIAN(b, &task, b) {
        const double amount = derivatives > 0 ? decontract(&task, a, b, blocks) : 0;
        double integral = 0;
        ROLLED(int product = 0; product < product_count; ++product) {
          const Powers p = powers_of(&task, product, a, b);
          if (p.weight == 0) continue;
          integral += p.weight * integral_of(&task, p.a, p.b, moments);
          if (derivatives == 0) continue;
          add_product(&task, p.a, p.b, amount * p.weight, density);
          UNROLLED(j, 3) {
            const int n = along(p.b, j);
            if (n > 0) second_lowered[j] += amount * p.weight * n * integral_of(&task, p.a, p.b - unit(j), moments);
          }
        }
        contract(&task, a, b, integral, integrals);
      }
    if (derivatives > 0) add_forces(&task, degree, density, moments, second_lowered, derivatives > 1, by_atom);
  }
}
