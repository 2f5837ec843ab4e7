#= Kernels as CUDA.jl takes them. #= Comments nest. =# =#
module Stencil

using CUDA, Printf
import Base: show, +
export Field, relax!

const TILE = 16
abstract type Medium end

Base.@kwdef mutable struct Field{T<:AbstractFloat} <: Medium
    values::CuArray{T,2}
    Δx::T = 0.5f0
end

show(io::IO, f::Field) = print(io, "Field($(size(f.values, 1)) × $TILE)")
Base.length(f::Field) = length(f.values)

"""
    weight(x)

How much a neighbor counts.
"""
@inline weight(x::T; ε=1e-3) where {T} = x ≥ ε ? 2x^2 : zero(T)

function relax!(next, u, n::Int32, rest...)::Nothing
    tile = CuStaticSharedArray(Float32, (TILE, TILE))
    i = (blockIdx().x - 1) * blockDim().x + threadIdx().x
    j, k = threadIdx().y, 'k'
    i > n && return nothing
    @inbounds for di in -1:1, dj = (-1, 1)
        tile[i, j] += weight(u[i+di, end-dj]; ε=0) +
                      u'[begin, j] ÷ 2
    end
    sync_threads()
    if i == 1
        CUDA.@atomic next[1] += tile[i, j]
    elseif i ∈ 2:n
        @inbounds next[i, j] = shfl_down_sync(0xffffffff, tile[i, j], 1)
    else
        @cuprintln("thread $i") # a remark
    end
    return nothing
end

end # module

using .Stencil

steps = 0
field = Field(values=CUDA.rand(32, 32))
next = similar(field.values)
while steps < 3
    global steps += 1
    CUDA.@sync @cuda threads=(16, 16) blocks=cld(32, Stencil.TILE) relax!(next, field.values, Int32(32))
    next .= next .* [1 -2; 3 4][1] .+ sum(x^2 for x in 1:3 if x != 2)
end
let total = mapreduce(x -> x / 2, +, next)
    open("out.txt", "w") do io
        try
            @printf io "%.3f\n" total
        catch problem
            println(:failed, r"a\d+$", problem)
        finally
            flush(io); close(io)
        end
    end
end
