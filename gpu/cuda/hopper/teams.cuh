/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The kernels of block.cuh again, with a warpgroup for each team and the copy engine for all loads
 * and stores.
 *
 * With 64 channels the teams are a block's two layers. With 128 each reads half of one layer's
 * inputs. A turn starts with the second team's products and ends with the first's, so that one has
 * the tensor cores while the other prepares.
 */

#pragma once

#include "gpu/cuda/hopper/filter.cuh"
#include "gpu/cuda/stream.cuh"

template <int Channels, bool Residual> struct HopperTeams
{
  static constexpr bool block = Channels == ND_TEAM_CHANNELS;
  static constexpr int width = nd_hopper_strip (Channels);
  static constexpr int pair_bytes = 2 * ND_HOPPER_INPUTS * 8 * ND_CHUNK;
  /* A block's input stays until it has served as the residual. */
  static constexpr int ring = block ? 5 : 3;

  enum Barrier
  {
    TURN,
    FIRST_TEAM,
    HANDOVER
  };

  ND_INLINE uint4 *
  buffer (int index)
  {
    return nd_shared + ND_HOPPER_TERMS + index * ND_HOPPER_PAIR;
  }

  ND_INLINE uint4 *
  results ()
  {
    return buffer (0);
  }

  /* A block's middle layer. Else 0 is the first team's sums, and 1 the residual. */
  ND_INLINE uint4 *
  middle (int pair)
  {
    return buffer (1 + (pair & 1));
  }

  ND_INLINE uint4 *
  input (int team, int pair)
  {
    return buffer (3 + team * ring + (unsigned) pair % ring);
  }

  ND_INLINE Fetcher
  fetcher_of (int team)
  {
    return { shared_address (buffer (ND_HOPPER_PAIRS) + team) };
  }

  /* The thread that works the copy engine for its team. */
  ND_INLINE bool
  leads ()
  {
    return threadIdx.x % team_threads == team_threads - 32;
  }

  ND_INLINE void
  meet_all (Barrier barrier)
  {
    meet (barrier, 2 * team_threads);
  }

  ND_INLINE void
  load_inputs (const NdHopperArguments &a, const Fetcher &fetcher, const Segment &segment,
               int first, int pairs)
  {
    constexpr int reach = 1 + block, teams = Channels / ND_TEAM_CHANNELS;
    const NdGpuTensor &tensor = a.layer.input;

    fetcher.expect (pairs * teams * pair_bytes);
    UNROLLED (i, pairs * teams)
      fetcher.load (input (i % teams, first + i / teams), a.input,
                    make_int3 (i % teams * ND_TEAM_CHANNELS, segment.x - reach - tensor.x,
                               segment.row_of (first + i / teams) - reach - tensor.y));
  }

  ND_INLINE void
  first_team (const NdHopperArguments &a, HopperFilter<0> &filter, Fetcher &fetcher,
              const Segment &segment)
  {
    const int places[2] = { place_of_sums (0), place_of_sums (ND_HOPPER_INPUTS) };

    if (leads ())
      {
        load_inputs (a, fetcher, segment, 0, 2);
        fetcher.await ();
        load_inputs (a, fetcher, segment, 2, 1);
      }
    meet_all (TURN);
    for (int pair = 0; pair < segment.pairs () + block; pair++)
      {
        filter.template make_terms<ND_HOPPER_INPUTS> (input (0, pair), input (0, pair + 1));
        meet (FIRST_TEAM, team_threads);
        filter.start_inner ();
        filter.start_outer ();
        if (leads ())
          fetcher.await ();
        meet_all (TURN);
        if (leads ())
          load_inputs (a, fetcher, segment, pair + 3, 1);
        await_products (filter.sums);
        UNROLLED (i, 8)
          if (block)
            store_sums (middle (pair) + places[i / 4] + i % 4 * sixteen_pixels,
                        relu (filter.sums[i / 4][i % 4]));
          else
            middle (0)[filter.own[0] + i * team_threads] = filter.sums[i / 4][i % 4];
        pass (HANDOVER, 2 * team_threads);
        meet (FIRST_TEAM, team_threads);
      }
    if (leads ())
      fetcher.await ();
    if (block)
      {
        meet_all (TURN);
        pass (HANDOVER, 2 * team_threads);
      }
    meet_all (TURN);
  }

  ND_INLINE int3
  place_in (const NdGpuTensor &tensor, int x, int y)
  {
    return make_int3 (block ? 0 : blockIdx.x * ND_TEAM_CHANNELS, x - tensor.x, y - tensor.y);
  }

  ND_INLINE void
  store_results (const NdHopperArguments &a, const Segment &segment, int pair)
  {
    UNROLLED (row, 2)
      if (const int y = segment.row_of (pair) + row; segment.has_row (y))
        store_box (a.output, place_in (a.layer.output, segment.x, y),
                   results () + row * 8 * ND_HOPPER_WIDTH);
  }

  /* It starts two pixels early, as it does in a block's input. */
  ND_INLINE void
  load_residual (const NdHopperArguments &a, const Fetcher &fetcher, const Segment &segment,
                 int pair)
  {
    const int3 at = place_in (a.layer.residual, segment.x - 2, segment.row_of (pair));

    fetcher.expect (pair_bytes);
    fetcher.load (middle (1), a.residual, at);
    prefetch_box (a.residual, make_int3 (at.x, at.y, at.z + 2));
  }

  ND_INLINE void
  second_team (const NdHopperArguments &a, HopperFilter<1> &filter, Fetcher &fetcher,
               const Segment &segment)
  {
    const int place = place_of_sums (0);
    const int residual_places[2] = { place_of_sums (2), place_of_sums (ND_HOPPER_INPUTS + 2) };

    meet_all (TURN);
    UNROLLED (turn, 2 * block)
      {
        meet_all (TURN);
        meet_all (HANDOVER);
      }
    for (int pair = 0; pair < segment.pairs (); pair++)
      {
        const uint4 *residual = block ? input (0, pair + 1) : middle (1);

        if (block)
          filter.template make_terms<ND_HOPPER_WIDTH> (middle (pair), middle (pair + 1));
        else
          filter.template make_terms<ND_HOPPER_INPUTS> (input (1, pair), input (1, pair + 1));
        meet_all (TURN);
        filter.start_inner ();
        if (leads ())
          {
            if (Residual && !block)
              load_residual (a, fetcher, segment, pair);
            store_results (a, segment, pair - 1);
          }
        filter.start_outer ();
        if (leads ())
          {
            await_stores ();
            if (Residual && !block)
              fetcher.await ();
          }
        await_products (filter.sums);
        meet_all (HANDOVER);
        UNROLLED (row, 2)
          {
            uint4 (&sums)[4] = filter.sums[row];

            UNROLLED (i, 4)
              {
                if (!block)
                  sums[i] = sums[i] + middle (0)[filter.own[0] + (4 * row + i) * team_threads];
                sums[i] =
                    Residual
                        ? sums[i] + load_sums (residual + residual_places[row] + i * sixteen_pixels)
                        : relu (sums[i]);
              }
            UNROLLED (i, 4)
              store_sums (results () + place + (4 * row + i) * sixteen_pixels, sums[i]);
          }
      }
    fence_shared ();
    meet_all (TURN);
    if (leads ())
      {
        store_results (a, segment, segment.pairs () - 1);
        await_stores ();
      }
  }

  template <int Team>
  ND_INLINE void
  run_team (const NdHopperArguments &a)
  {
    HopperFilter<Team> filter ((const uint4 *) a.layer.weights
                               + (block ? 0 : blockIdx.x * 48 * 2 * team_threads));
    Fetcher fetcher = fetcher_of (Team);

    if (leads ())
      fetcher.open ();
    for_each_segment (a.layer, block ? blockIdx.x : blockIdx.y, width, [&] (const Segment &s) {
      if constexpr (Team == 0)
        first_team (a, filter, fetcher, s);
      else
        second_team (a, filter, fetcher, s);
    });
  }

  ND_INLINE void
  run (const NdHopperArguments &a)
  {
    uniform (threadIdx.x / team_threads) == 0 ? run_team<0> (a) : run_team<1> (a);
  }
};
