<?xml version="1.0" encoding="UTF-8"?>
<!-- The tokens of plain text. Rule files name these classes, so a class keeps its name and its meaning. -->
<tokens>
  <class name="number" pattern="(?&lt;!\d)(?&lt;!\d[.,])\d++(?>[.,]\d++)*+">
    <class name="integer" pattern="(?&lt;!\d)(?&lt;!\d[.,])\d++(?![.,]\d)"/>
  </class>
  <!-- Latin, Greek, Cyrillic, Armenian, Hebrew and Arabic. -->
  <class name="word" pattern="(?&lt;![A-Za-zÀ-ÖØ-öø-\u060b\u0620-\u065f\u0670-\u06d3\u1e00-\u1eff])[A-Za-zÀ-ÖØ-öø-\u060b\u0620-\u065f\u0670-\u06d3\u1e00-\u1eff]++">
    <class name="capitalised" pattern="(?&lt;![A-Za-zÀ-ÖØ-öø-\u060b\u0620-\u065f\u0670-\u06d3\u1e00-\u1eff])[A-ZÀ-ÖØ-ÞĆČĐŁŚŠŞŹŻŽΑ-ΩЀ-Я][A-Za-zÀ-ÖØ-öø-\u060b\u0620-\u065f\u0670-\u06d3\u1e00-\u1eff]*+"/>
  </class>
  <!-- Other scripts, many of which put no space between words, are read a letter at a time. -->
  <class name="letter" pattern="[^\W\d_A-Za-zÀ-ÖØ-öø-\u060b\u0620-\u065f\u0670-\u06d3\u1e00-\u1eff]"/>
  <class name="symbol" pattern="[^\w\s]|_">
    <class name="currency" pattern="[$¢-¥\u20a0-\u20c0＄￡￥]"/>
  </class>
</tokens>
