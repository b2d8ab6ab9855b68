#include "commands/text/bc/math_library.h"

#include <algorithm>

// Each function reduces its argument and sums a power series. They carry as many guard digits as
// GNU's do, since the last digit of a result depends on that: c(4*a(1)) is -1, not -.999...

namespace shunt::commands::bc {
namespace {

Number N(std::int64_t value) { return Number::Of(value); }

// `sum`, plus term(1), term(2) and so on up to the first that is zero.
template <typename Term>
Number SumSeries(Number sum, const Term& term) {
  for (std::int64_t i = 1;; ++i) {
    const Number next = term(i);
    if (next.is_zero()) return sum;
    sum = sum + next;
  }
}

// x + x*ratio/3 + x*ratio^2/5 + ...
Number SumOddSeries(const Number& x, const Number& ratio, Scale scale) {
  Number power = x;
  return SumSeries(x, [&](std::int64_t i) {
    power = Multiply(power, ratio, scale);
    return Divide(power, N(2 * i + 1), scale);
  });
}

Number Exponential(Number x, Scale scale) {
  const bool negative = x.is_negative();
  if (negative) x = -x;
  const std::int64_t whole_digits = Multiply(Number::Of(44, 2), x, 2).ToInt64();
  RequireMemory(whole_digits);
  const Scale fine = scale + 6 + whole_digits;
  int halvings = 0;
  for (; x > N(1); ++halvings) x = Divide(x, N(2), x.scale + 1);
  Number power = x;
  Number factorial = N(1);
  Number value = SumSeries(N(1) + x, [&](std::int64_t i) {
    power = Multiply(power, x, fine);
    factorial = Multiply(factorial, N(i + 1), 0);
    return Divide(power, factorial, fine);
  });
  for (; halvings > 0; --halvings) value = Multiply(value, value, fine);
  return negative ? Divide(N(1), value, scale) : value.Rescaled(scale);
}

Number Logarithm(Number x, Scale scale) {
  if (x <= N(0)) return (N(1) - Number{BigInteger(1).Shifted(scale)}).Rescaled(scale);
  const Scale fine = scale + 6;
  std::int64_t factor = 2;
  for (; x >= N(2) || x <= Number::Of(5, 1); factor *= 2) x = SquareRoot(x, fine);
  const Number near_zero = Divide(x - N(1), x + N(1), fine);
  const Number sum = SumOddSeries(near_zero, Multiply(near_zero, near_zero, fine), fine);
  return Multiply(N(factor), sum, fine).Rescaled(scale);
}

Number Arctangent(Number x, Scale scale) {
  constexpr Scale kExactUpTo = 60;  // For a(1) and a(.2), GNU's bc has tables of this length.
  if (x.is_negative()) return -Arctangent(-x, scale);
  const Number step = Number::Of(2, 1);
  if (scale <= kExactUpTo && (x == N(1) || x == step)) {
    return Arctangent(x, std::max(scale + 6, kExactUpTo + 1)).Rescaled(scale);
  }
  const Scale fine = scale + 3;
  const Number step_angle = x > step ? Arctangent(step, scale + 5) : N(0);
  Number angle;
  for (; x > step; angle = angle + step_angle) {
    x = Divide(x - step, N(1) + Multiply(x, step, fine), fine);
  }
  return (angle + SumOddSeries(x, Multiply(-x, x, fine), fine)).Rescaled(scale);
}

Number Sine(Number x, Scale scale) {
  if (x.is_negative()) return -Sine(-x, scale);
  const Number eighth_turn = Arctangent(N(1), scale * 11 / 10 + 2);
  const Number half_turns = Divide(Divide(x, eighth_turn, 0) + N(2), N(4), 0);
  x = x - Multiply(Multiply(N(4), half_turns, 0), eighth_turn, 0);
  if (!Remainder(half_turns, N(2), 0).is_zero()) x = -x;
  const Scale fine = scale + 2;
  const Number ratio = Multiply(-x, x, fine);
  Number term = x;
  const auto next = [&](std::int64_t i) {
    return term = Multiply(term, Divide(ratio, N(2 * i * (2 * i + 1)), fine), fine);
  };
  return SumSeries(x, next).Rescaled(scale);
}

Number Cosine(const Number& x, Scale scale) {
  const Scale fine = scale * 12 / 10;
  return Sine(x + Multiply(Arctangent(N(1), fine), N(2), fine), fine).Rescaled(scale);
}

Number Bessel(std::int64_t order, const Number& x, Scale scale) {
  if (order < 0) return order % 2 == 0 ? Bessel(-order, x, scale) : -Bessel(-order, x, scale);
  Scale fine = scale * 3 / 2;
  Number factor = Divide(Raise(x, order, fine), Raise(N(2), order, fine), fine);
  for (std::int64_t i = 2; i <= order && !factor.is_zero(); ++i) {
    CheckBudget();
    factor = Divide(factor, N(i), fine);
  }
  const Number ratio = Divide(Multiply(-x, x, fine), N(4), fine);
  fine += factor.Length() - factor.scale;
  Number term = N(1);
  const Number sum = SumSeries(N(1), [&](std::int64_t i) {
    return term = Divide(Divide(Multiply(term, ratio, fine), N(i), fine), N(order + i), fine);
  });
  return Multiply(factor, sum, scale).Rescaled(scale);
}

template <auto kFunction>
Number CallWithOne(std::span<const Number> arguments, Scale scale) {
  return kFunction(arguments[0], scale);
}

Number CallBessel(std::span<const Number> arguments, Scale scale) {
  return Bessel(arguments[0].ToInt64(), arguments[1], scale);
}

}  // namespace

void DefineMathLibrary(Program& program) {
  const auto define = [&](std::string_view name, std::size_t arity, Function::Native native) {
    Function& function = program[program.Intern(name)].function.emplace();
    function.locals.resize(arity);
    function.parameter_count = arity;
    function.native = native;
  };
  define("s", 1, CallWithOne<Sine>);
  define("c", 1, CallWithOne<Cosine>);
  define("a", 1, CallWithOne<Arctangent>);
  define("l", 1, CallWithOne<Logarithm>);
  define("e", 1, CallWithOne<Exponential>);
  define("j", 2, CallBessel);
}

}  // namespace shunt::commands::bc
