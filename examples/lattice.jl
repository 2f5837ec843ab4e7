# Correlations in a strip of Ising spins with random bonds, by transfer matrices in single precision.
#
# Julia 1.6 prints the right free energy for the cold strip, and 1.7 prints NaN:
#   cureduce lattice.jl --good 'julia +1.6 lattice.jl' --bad 'julia +1.7 lattice.jl'
# It needs no GPU and no package.

module Noise

export Stream, uniform!, gaussian!

# Julia's own generator changed between releases, so this one is ours.
mutable struct Stream
    state::UInt64
    spare::Float64
    has_spare::Bool
end

Stream(seed::Integer) = Stream(UInt64(seed) * 0x9e3779b97f4a7c15 + 1, 0.0, false)

function next!(s::Stream)
    x = s.state
    x ⊻= x << 13
    x ⊻= x >> 7
    x ⊻= x << 17
    s.state = x
    return x
end

uniform!(s::Stream) = (next!(s) >> 11) / 2.0^53

function gaussian!(s::Stream)
    if s.has_spare
        s.has_spare = false
        return s.spare
    end
    radius = sqrt(-2 * log(1 - uniform!(s)))
    angle = 2π * uniform!(s)
    s.spare = radius * sin(angle)
    s.has_spare = true
    return radius * cos(angle)
end

end # module Noise

using .Noise

const Real32 = Float32

struct Strip
    width::Int
    length::Int
    periodic::Bool
end

states(strip::Strip) = 1 << strip.width

"The spin, 1 or -1, at a site of a row whose bits are its spins."
spin(row::Int, site::Int) = 2 * ((row >> (site - 1)) & 1) - 1

function neighbor(strip::Strip, site::Int)
    if site < strip.width
        return site + 1
    elseif strip.periodic
        return 1
    else
        return 0
    end
end

struct Bonds
    across::Matrix{Float64}
    along::Matrix{Float64}
    field::Float64
end

function random_bonds(strip::Strip, stream::Stream; mean=1.0, spread=0.1, field=0.0)
    across = zeros(strip.width, strip.length)
    along = zeros(strip.width, strip.length)
    for x in 1:strip.length, site in 1:strip.width
        across[site, x] = mean + spread * gaussian!(stream)
        along[site, x] = mean + spread * gaussian!(stream)
    end
    return Bonds(across, along, field)
end

function magnetization(strip::Strip, row::Int)
    total = 0
    for site in 1:strip.width
        total += spin(row, site)
    end
    return total
end

function row_energy(strip::Strip, bonds::Bonds, x::Int, row::Int)
    energy = -bonds.field * magnetization(strip, row)
    for site in 1:strip.width
        other = neighbor(strip, site)
        other == 0 && continue
        energy -= bonds.across[site, x] * spin(row, site) * spin(row, other)
    end
    return energy
end

function link_energy(strip::Strip, bonds::Bonds, x::Int, row::Int, next::Int)
    energy = 0.0
    @inbounds for site in 1:strip.width
        energy -= bonds.along[site, x] * spin(row, site) * spin(next, site)
    end
    return energy
end

"The Boltzmann weights of going from each row at `x` to each at `x + 1`."
function transfer_matrix(strip::Strip, bonds::Bonds, x::Int, β)
    n = states(strip)
    weights = zeros(Real32, n, n)
    for row in 0:n-1
        own = row_energy(strip, bonds, x, row)
        for next in 0:n-1
            energy = own + link_energy(strip, bonds, x, row, next)
            weights[next+1, row+1] = exp(-β * energy)
        end
    end
    return weights
end

"Removes the part of a vector that is even under flipping all spins."
function odd_projector(strip::Strip)
    n = states(strip)
    projector = zeros(Real32, n, n)
    for row in 1:n
        projector[row, row] += 0.5f0
        projector[n+1-row, row] -= 0.5f0
    end
    return projector
end

function magnitude(v)
    largest = maximum(abs, v)
    largest == 0 && return 0.0
    return largest * sqrt(sum(x -> (Float64(x) / largest)^2, v))
end

mutable struct Walker
    vector::Vector{Real32}
    logarithm::Float64
    steps::Int
end

Walker(vector) = Walker(vector, 0.0, 0)

function renormalize!(walker::Walker)
    size = magnitude(walker.vector)
    walker.vector = Real32.(walker.vector ./ size)
    walker.logarithm += log(size)
    return walker
end

function step_even!(walker::Walker, weights)
    walker.vector = weights * walker.vector
    walker.steps += 1
    renormalize!(walker)
end

# Two rows for one normalization. The second row's weights are scaled, or they could overflow.
function step_twice!(walker::Walker, first, second)
    scale = 1 / maximum(second)
    halfway = first * walker.vector
    walker.vector = scale * second * halfway
    walker.logarithm -= log(scale)
    walker.steps += 2
    renormalize!(walker)
end

function step_odd!(walker::Walker, weights, projector)
    walker.vector = projector * (weights * walker.vector)
    walker.steps += 1
    renormalize!(walker)
end

exponent_of(walker::Walker) = walker.logarithm / walker.steps

function even_start(strip::Strip)
    return ones(Real32, states(strip))
end

function odd_start(strip::Strip)
    vector = zeros(Real32, states(strip))
    vector[1], vector[end] = 1, -1
    return vector
end

mutable struct Tally
    count::Int
    mean::Float64
    squares::Float64
end

Tally() = Tally(0, 0.0, 0.0)

function record!(tally::Tally, value)
    tally.count += 1
    change = value - tally.mean
    tally.mean += change / tally.count
    tally.squares += change * (value - tally.mean)
    return tally
end

function standard_error(tally::Tally)
    tally.count < 2 && return 0.0
    return sqrt(tally.squares / (tally.count - 1) / tally.count)
end

struct Spectrum
    leading::Float64
    second::Float64
end

free_energy(strip::Strip, spectrum::Spectrum, β) = -spectrum.leading / (β * strip.width)

correlation_length(spectrum::Spectrum) = 1 / (spectrum.leading - spectrum.second)

function measure_spectrum(strip::Strip, bonds::Bonds, β)
    projector = odd_projector(strip)
    even = Walker(even_start(strip))
    odd = Walker(odd_start(strip))
    for x in 1:strip.length
        weights = transfer_matrix(strip, bonds, x, β)
        step_even!(even, weights)
        step_odd!(odd, weights, projector)
    end
    return Spectrum(exponent_of(even), exponent_of(odd))
end

function cold_free_energy(strip::Strip, bonds::Bonds, β)
    walker = Walker(even_start(strip))
    for x in 1:2:strip.length-1
        first = transfer_matrix(strip, bonds, x, β)
        second = transfer_matrix(strip, bonds, x + 1, β)
        step_twice!(walker, first, second)
    end
    return -exponent_of(walker) / (β * strip.width)
end

# A check on the transfer matrices: the same strip, sampled.
function local_field(strip::Strip, bonds::Bonds, spins, site, x)
    field = bonds.field
    right = neighbor(strip, site)
    if right != 0
        field += bonds.across[site, x] * spins[right, x]
    end
    left = site > 1 ? site - 1 : (strip.periodic ? strip.width : 0)
    if left != 0
        field += bonds.across[left, x] * spins[left, x]
    end
    if x < strip.length
        field += bonds.along[site, x] * spins[site, x+1]
    end
    if x > 1
        field += bonds.along[site, x-1] * spins[site, x-1]
    end
    return field
end

function sweep!(spins, strip::Strip, bonds::Bonds, β, stream::Stream)
    accepted = 0
    for x in 1:strip.length, site in 1:strip.width
        cost = 2 * spins[site, x] * local_field(strip, bonds, spins, site, x)
        if cost <= 0 || uniform!(stream) < exp(-β * cost)
            spins[site, x] = -spins[site, x]
            accepted += 1
        end
    end
    return accepted / length(spins)
end

function sampled_energy(strip::Strip, bonds::Bonds, spins)
    energy = 0.0
    for x in 1:strip.length, site in 1:strip.width
        energy -= spins[site, x] * (local_field(strip, bonds, spins, site, x) + bonds.field) / 2
    end
    return energy / length(spins)
end

function sample(strip::Strip, bonds::Bonds, β, stream::Stream; warmup=2, sweeps=4)
    spins = ones(Int, strip.width, strip.length)
    energies, acceptance = Tally(), Tally()
    for sweep in 1:warmup+sweeps
        rate = sweep!(spins, strip, bonds, β, stream)
        if sweep > warmup
            record!(energies, sampled_energy(strip, bonds, spins))
            record!(acceptance, rate)
        end
    end
    return energies, acceptance
end

function show_value(name, value; digits=3)
    println(rpad(name, 22), round(value; digits=digits))
end

function show_tally(name, tally::Tally)
    mean = round(tally.mean; digits=3)
    error = round(standard_error(tally); digits=3)
    println(rpad(name, 22), "$mean ± $error")
end

function study(strip::Strip, β, seed)
    stream = Stream(seed)
    bonds = random_bonds(strip, stream; spread=0.15)
    spectrum = measure_spectrum(strip, bonds, β)
    energies, acceptance = sample(strip, bonds, β, stream)
    println("width $(strip.width), β = $β")
    show_value("  free energy", free_energy(strip, spectrum, β))
    show_value("  the same, cold", cold_free_energy(strip, bonds, 9.0))
    show_value("  correlation length", correlation_length(spectrum))
    show_tally("  sampled energy", energies)
    show_tally("  acceptance", acceptance)
    return correlation_length(spectrum)
end

function main()
    lengths = Float64[]
    for width in 2:3
        strip = Strip(width, 6, width > 2)
        push!(lengths, study(strip, 0.35, 2024 + width))
    end
    show_value("ratio of lengths", lengths[2] / lengths[1])
end

main()
