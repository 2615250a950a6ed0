/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Floats to halves. */

/* packHalf2x16 () may round towards zero, as AMD's does, and that bias would add up over the
 * layers. So the float is rounded to a half's ten bits first. */
uint
pack_halves (vec2 v)
{
  const uvec2 bits = floatBitsToUint (v);
  return packHalf2x16 (uintBitsToFloat ((bits + 0xfffu + (bits >> 13 & 1u)) & ~0x1fffu));
}
