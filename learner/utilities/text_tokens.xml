<?xml version="1.0" encoding="UTF-8"?>
<!-- The tokens of plain text. Rule files name these classes, so a class keeps its name and its meaning. -->
<tokens>
  <class name="number" pattern="(?&lt;!\d)(?&lt;!\d[.,])\d++(?:[.,]\d++)*+">
    <class name="integer" pattern="(?&lt;!\d)(?&lt;!\d[.,])\d++(?![.,]\d)"/>
  </class>
  <!-- Scripts that put no space between words are read a character at a time. -->
  <class name="ideograph" pattern="[\u0e00-\u0e7f\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff]"/>
  <class name="word" pattern="(?&lt;![^\W\d_\u0e00-\u0e7f\u3041-\u9fff])[^\W\d_\u0e00-\u0e7f\u3041-\u9fff]++">
    <class name="capitalised" pattern="(?&lt;![^\W\d_\u0e00-\u0e7f\u3041-\u9fff])[A-ZÀ-ÖØ-ÞĆČĐŁŚŠŞŹŻŽΑ-ΩЀ-Я][^\W\d_\u0e00-\u0e7f\u3041-\u9fff]*+"/>
  </class>
  <class name="symbol" pattern="[^\w\s]|[_\u3100-\u33ff]">
    <class name="currency" pattern="[$¢-¥\u20a0-\u20c0＄￡￥]"/>
  </class>
</tokens>
